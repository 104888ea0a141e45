#pragma once

// Starts a program under the recorder.

#include <string>
#include <vector>

namespace otfmill::record {

struct Launch {
  std::string program;   ///< Its path.
  std::string recorder;  ///< The path of the library to preload.
  std::string mpi;       ///< The family that the recorder is for.
  bool guessed = false;  ///< The program links no MPI, and none was named.
};

/// Checks the settings in the environment, the output folder and the program, and chooses the recorder.
/// Throws `UsageError` or `FileError`.
Launch prepare_launch(const std::string& program);

/// Turns this process into the program, so that signals and the exit status are its own. Throws `FileError`.
[[noreturn]] void launch(const Launch& prepared, const std::vector<std::string>& command);

}  // namespace otfmill::record
