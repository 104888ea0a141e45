#pragma once

#include <optional>
#include <string>

namespace otfmill::output {

/// What the name of a result's file stands for.
struct Destination {
  /// With links followed, also to a file that is not there yet.
  std::string path;
  /// It is no regular file of its own, and must not be replaced.
  bool written_through = false;
  /// One that this process has open. Opening it anew would lose its position.
  std::optional<int> descriptor;
};

/// Throws `UsageError` if the result would harm a trace, and `FileError` if its folder is missing.
Destination find_destination(const std::string& path);

}  // namespace otfmill::output
