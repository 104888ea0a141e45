#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "format/anchor.hpp"
#include "format/archive_paths.hpp"
#include "format/chunk_writer.hpp"
#include "output/staging.hpp"

namespace otfmill::jobs {

/// Writes FOLDER/traces.otf2 with its files, whole or not at all. Ids are global and times corrected.
class ArchiveWriter {
 public:
  /// Without `force`, a folder that holds an archive is refused. The anchor's counts are filled in.
  ArchiveWriter(const std::string& folder, format::Anchor anchor, bool force);

  /// Threads may call this, and use what it gives, side by side.
  [[nodiscard]] format::ChunkWriter events_of(LocationId location) const;

  /// Does nothing if the anchor has no such property.
  void change_property(std::string_view name, std::string_view value);
  /// Replaces any of that name. An empty value only removes it.
  void set_property(std::string_view name, std::string_view value);

  /// `events_written` gives each location's count, or nothing if `events_of` was not used for it. `records` are
  /// global definitions and markers.
  void finish(std::span<const format::Record> records,
              const std::function<std::optional<std::uint64_t>(LocationId)>& events_written);

 private:
  void publish();

  bool force_;
  output::StagingFolder staging_;
  format::ArchivePaths paths_;
  format::Anchor anchor_;
};

}  // namespace otfmill::jobs
