#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace otfmill::cli {

struct Program {
  std::string name;
  std::string summary;
  std::string examples;
  /// A single one without a name is the program itself.
  Commands commands;
};

/// Fills in the options of the command that the arguments name, and returns it. Returns null after printing the help
/// or the version. Throws `UsageError`.
Command* parse_arguments(Program& program, std::vector<std::string> arguments);

}  // namespace otfmill::cli
