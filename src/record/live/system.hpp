#pragma once

// What the recorder asks of the operating system about its own process.

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace otfmill::record {

std::string host_name();
std::vector<std::string> command_line();

/// Throws `FileError` if the file may not grow so large. Beyond `ulimit -f` a write would end the program with a
/// signal.
void check_size_limit(const std::string& path, std::uint64_t bytes);

/// Starts a thread that calls `work` after each pause, until that returns false. It takes none of the program's
/// signals.
void repeat_in_background(std::chrono::milliseconds pause, std::function<bool()> work);

/// Writes one line to standard error. The recorder has no caller that it could report to.
void warn(const std::string& message);

}  // namespace otfmill::record
