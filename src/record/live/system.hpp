#pragma once

// What the recorder asks of the operating system about its own process.

#include <string>
#include <vector>

namespace otfmill::record {

/// The text of a small file of /proc or /sys, or nothing if it cannot be read.
std::string kernel_file(const char* path);

std::string host_name();
std::vector<std::string> command_line();

/// Writes one line to standard error. The recorder has no caller that it could report to.
void warn(const std::string& message);

}  // namespace otfmill::record
