#pragma once

// `info --json` and `check --json`.

#include <string>

#include "jobs/check.hpp"
#include "jobs/summary.hpp"

namespace otfmill::jobs {

std::string summary_json(const Summary& summary);
std::string check_json(const std::string& path, const CheckReport& report);

}  // namespace otfmill::jobs
