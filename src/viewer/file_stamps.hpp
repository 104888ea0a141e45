#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/error.hpp"
#include "trace/filter.hpp"

namespace otfmill::view {

/// The index no longer fits the files.
class TraceChanged : public Error {
 public:
  using Error::Error;
};

/// Notices when a trace's files are written to, replaced or removed. A packed trace is a private copy, and never is.
class FileStamps {
 public:
  explicit FileStamps(const trace::Archive& archive);

  /// Throws `TraceChanged` unless the anchor and the files of the filter's locations are as they were.
  void check(const trace::Filter& filter) const;

 private:
  /// A file's inode, size and time of writing; all 0 if it is missing.
  using Stamp = std::array<std::int64_t, 4>;
  struct File {
    std::string path;
    const trace::Location* location;  ///< Null for the anchor.
    Stamp stamp;
  };

  static Stamp stamp_of(const std::string& path);

  std::vector<File> files_;
};

}  // namespace otfmill::view
