#include "jobs/archive_writer.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

#include "format/file.hpp"
#include "jobs/moves.hpp"
#include "otfmill/error.hpp"

namespace otfmill::jobs {
namespace {

/// The anchor is the first to go and the last to come, so that it never names a mixture.
constexpr std::array archive_entries = {"traces.otf2", "traces.def", "traces.marker", "traces"};

bool entry_exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(std::filesystem::symlink_status(path, error));
}

std::string without_archive(const std::string& folder, bool force) {
  if (folder.empty()) throw UsageError("the output folder has no name");
  for (const char* entry : archive_entries) {
    if (!entry_exists(folder + "/" + entry)) continue;
    if (!entry_exists(folder + "/" + archive_entries.front()))
      throw FileError(folder + "/" + entry + ": it is in the way of the new archive");
    if (!force) throw FileError(folder + ": the folder already holds an archive; use --force to replace it");
  }
  return folder;
}

}  // namespace

ArchiveWriter::ArchiveWriter(const std::string& folder, format::Anchor anchor, bool force)
    : force_(force),
      staging_(without_archive(folder, force)),
      paths_{staging_.path() + "/traces"},
      anchor_(std::move(anchor)) {
  output::make_folders(paths_.stem);
  std::random_device entropy;
  anchor_.version = std::clamp(anchor_.version, format::Anchor().version, format::newest_known_version);
  anchor_.trace_id = std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

format::ChunkWriter ArchiveWriter::events_of(LocationId location) const {
  return {paths_.events(location), anchor_.event_chunk_bytes};
}

void ArchiveWriter::change_property(std::string_view name, std::string_view value) {
  for (auto& property : anchor_.properties) {
    if (property.first == name) property.second = value;
  }
}

void ArchiveWriter::set_property(std::string_view name, std::string_view value) {
  std::erase_if(anchor_.properties, [&](const auto& property) { return property.first == name; });
  if (!value.empty()) anchor_.properties.emplace_back(name, value);
}

void ArchiveWriter::finish(std::span<const format::Record> records,
                           const std::function<std::optional<std::uint64_t>(LocationId)>& events_written) {
  format::ChunkWriter definitions(paths_.definitions(), anchor_.definition_chunk_bytes);
  format::ChunkWriter markers(paths_.markers(), anchor_.definition_chunk_bytes);
  anchor_.location_count = 0;
  for (const format::Record& record : records) {
    if (!detail::holds<definition::Location>(record)) {
      (record.section == format::Section::marker ? markers : definitions).write(record);
      continue;
    }
    // Other readers want both files of every location.
    auto location = detail::unpack<definition::Location>(record);
    const std::optional<std::uint64_t> events = events_written(location.location);
    if (!events) events_of(location.location).finish();
    format::ChunkWriter(paths_.definitions(location.location), anchor_.definition_chunk_bytes).finish();
    location.number_of_events = events.value_or(0);
    definitions.write(detail::pack(location));
    ++anchor_.location_count;
  }
  definitions.finish();
  if (markers.records() > 0) markers.finish();
  anchor_.definition_count = definitions.records();
  format::write_file(paths_.anchor(), format::encode_anchor(anchor_));
  publish();
}

void ArchiveWriter::publish() {
  const std::string folder = without_archive(staging_.parent(), force_) + "/";
  const std::string hidden = staging_.path() + "/";
  Moves moves;
  for (const char* entry : archive_entries) {
    if (!entry_exists(folder + entry)) continue;
    output::inherit_mode(hidden + entry, folder + entry);
    moves.move(folder + entry, hidden + "replaced-" + entry);
  }
  std::for_each(archive_entries.rbegin(), archive_entries.rend(), [&](const char* entry) {
    if (entry_exists(hidden + entry)) moves.move(hidden + entry, folder + entry);
  });
  moves.keep();
}

}  // namespace otfmill::jobs
