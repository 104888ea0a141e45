#pragma once

// What all jobs of a team begin and end with.

#include <memory>
#include <string>

#include "distributed/team.hpp"
#include "scan/scan.hpp"

namespace otfmill::distributed {

/// Only the leader reads the archive's global files.
std::unique_ptr<trace::Archive> open_archive(Team& team, const std::string& path, OpenOptions options);

/// On the leader, the sum of all ranks' reports.
scan::ScanReport gather_reports(const Team& team, const scan::ScanReport& own);

}  // namespace otfmill::distributed
