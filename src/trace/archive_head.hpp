#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "format/archive_paths.hpp"
#include "format/storage.hpp"

namespace otfmill::trace {

/// The bytes of an archive's global files: read once, by one process, however many share the work.
struct ArchiveHead {
  std::string anchor_path;
  format::Bytes anchor;
  std::optional<format::Bytes> definitions;
  std::optional<format::Bytes> markers;
  /// Where the other files are. Unless that is the file system, it is of use only in this process.
  format::Storage storage;

  [[nodiscard]] format::ArchivePaths paths() const;
  static auto fields(auto& it) { return std::tie(it.anchor_path, it.anchor, it.definitions, it.markers); }
};

/// The tar or zip file that `path` is, or leads into.
std::optional<std::string> packed_file_of(const std::string& path);

/// `path` is an anchor file, or a folder or packed file that holds exactly one. It may lead into a packed file as if
/// that were a folder.
ArchiveHead read_archive_head(const std::string& path);

}  // namespace otfmill::trace
