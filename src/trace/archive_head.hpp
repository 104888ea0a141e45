#pragma once

#include <optional>
#include <string>

#include "format/archive_paths.hpp"
#include "format/buffer.hpp"

namespace otfmill::trace {

/// The bytes of an archive's global files: read once, by one process, however many share the work.
struct ArchiveHead {
  std::string anchor_path;
  format::Bytes anchor;
  std::optional<format::Bytes> definitions;
  std::optional<format::Bytes> markers;

  [[nodiscard]] format::ArchivePaths paths() const;
};

/// `path` is an anchor file, or a folder that holds exactly one.
ArchiveHead read_archive_head(const std::string& path);

}  // namespace otfmill::trace
