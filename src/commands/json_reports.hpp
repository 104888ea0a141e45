#pragma once

// `info --json` and `check --json`.

#include <string>

#include "commands/check.hpp"
#include "commands/summary.hpp"

namespace otfmill::commands {

std::string summary_json(const Summary& summary);
std::string check_json(const std::string& path, const CheckReport& report);

}  // namespace otfmill::commands
