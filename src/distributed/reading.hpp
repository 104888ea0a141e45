#pragma once

// Opens a trace, and runs an analysis on it, with all ranks.

#include <memory>
#include <string>

#include "analysis/analysis.hpp"
#include "distributed/team.hpp"

namespace otfmill::distributed {

/// Only the leader reads the archive's global files.
std::unique_ptr<trace::Archive> open_archive(Team& team, const std::string& path, OpenOptions options);

/// `analysis::run`, with each rank reading a part of the trace. Only the leader gets the result.
std::optional<analysis::Result> run(Team& team, const analysis::Start& start, const trace::Archive& archive,
                                    const ReadOptions& read);

}  // namespace otfmill::distributed
