#include "scan/plan.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "format/file.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::scan {
namespace {

constexpr std::uint64_t unit_bytes = std::uint64_t{1} << 20;
/// Opening a location's two files costs about as much as decoding this much.
constexpr std::uint64_t bytes_per_open = 4096;

/// The time of a chunk's first event, unless its start is damaged.
std::optional<std::int64_t> start_of(const trace::Archive& archive, const format::File& file,
                                     const trace::ClockCorrection& correction, std::uint64_t chunk) {
  format::Bytes bytes;
  file.read(chunk * archive.anchor().event_chunk_bytes, format::chunk_header_bytes + format::timestamp_bytes, bytes);
  try {
    format::ByteReader reader(bytes, format::chunk_header_bytes, format::decode_chunk_header(bytes).big_endian);
    if (reader.byte() != format::code::timestamp) return std::nullopt;
    return archive.clock().nanoseconds(correction.correct(reader.fixed(8)));
  } catch (const format::Malformed&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<EventFile> find_event_files(const trace::Archive& archive, const trace::Filter& filter, unsigned threads,
                                        trace::Findings& findings) {
  const trace::Locations& locations = archive.locations();
  std::vector<std::optional<std::uint64_t>> event_bytes(locations.size());
  std::vector<std::uint8_t> has_definitions(locations.size());
  constexpr std::size_t locations_per_thread = 64;
  threads = static_cast<unsigned>(std::min<std::size_t>(threads, 1 + locations.size() / locations_per_thread));
  base::parallel_for(locations.size(), threads, [&](std::size_t index, unsigned /*thread*/) {
    if (filter.locations[index] == 0) return;
    event_bytes[index] = archive.storage().size_if_present(archive.paths().events(locations[index].id));
    has_definitions[index] =
        archive.storage().size_if_present(archive.paths().definitions(locations[index].id)) ? 1 : 0;
  });
  const bool none_has_definitions =
      std::find(has_definitions.begin(), has_definitions.end(), 1) == has_definitions.end() &&
      !archive.any_local_definitions();

  std::vector<EventFile> files;
  trace::Findings missing;
  for (const trace::Location& location : locations) {
    const std::optional<std::uint64_t> bytes = event_bytes[location.index];
    // libotf2 writes no files for a location that it was never asked to write to.
    if (filter.locations[location.index] == 0 || (!bytes && location.declared_events == 0)) continue;
    const bool defined = has_definitions[location.index] != 0;
    const bool holds_events = bytes > format::chunk_header_bytes + format::timestamp_bytes;
    if (!bytes) {
      missing.damage.push_back(
          trace::missing_file(archive.paths().events(location.id),
                              "the location's " + base::counted(location.declared_events, "declared event")));
    } else if (!defined && !none_has_definitions && holds_events) {
      missing.damage.push_back(
          trace::missing_file(archive.paths().definitions(location.id), trace::loss_without_local_definitions));
    } else {
      files.push_back({&location, *bytes, defined, 0, format::chunk_count(*bytes, archive.anchor().event_chunk_bytes)});
    }
  }
  if (!missing.damage.empty() && !archive.salvage()) trace::refuse(missing.damage);
  if (none_has_definitions && !files.empty()) findings.add(trace::Anomaly::no_local_definitions);
  findings.merge(missing);
  return files;
}

std::vector<std::int64_t> chunk_starts(const trace::Archive& archive, const EventFile& file) {
  trace::LocalDefinitions local(archive);
  trace::Findings found_again_by_the_scan;
  if (file.has_definitions && !local.read(*file.location, found_again_by_the_scan)) return {};
  const format::File events = archive.storage().open(archive.paths().events(file.location->id));
  std::vector<std::int64_t> starts;
  for (std::uint64_t chunk = file.first_chunk; chunk < file.end_chunk; ++chunk) {
    const auto start = start_of(archive, events, local.correction(), chunk);
    // Where a chunk is damaged or time runs backwards, any chunk may reach into the window.
    if (!start || (!starts.empty() && *start < starts.back())) return {};
    starts.push_back(*start);
  }
  return starts;
}

void skip_chunks_outside(const trace::Archive& archive, trace::Window window_ns, EventFile& file) {
  if (window_ns.is_whole() || file.end_chunk - file.first_chunk < 2) return;
  const std::vector<std::int64_t> starts = chunk_starts(archive, file);
  if (starts.empty()) return;
  const auto begun_before =
      static_cast<std::uint64_t>(std::lower_bound(starts.begin(), starts.end(), window_ns.from) - starts.begin());
  const auto begun_by_the_end =
      static_cast<std::uint64_t>(std::upper_bound(starts.begin(), starts.end(), window_ns.to) - starts.begin());
  file.end_chunk = file.first_chunk + begun_by_the_end;
  file.first_chunk += std::max<std::uint64_t>(begun_before, 1) - 1;
}

ScanPlan::ScanPlan(const trace::Archive& archive, trace::Filter filter, std::vector<EventFile> event_files,
                   unsigned threads, trace::Findings findings)
    : archive(archive), filter(std::move(filter)), findings(std::move(findings)), files(std::move(event_files)) {
  std::uint64_t in_unit = 0;
  for (std::uint32_t file = 0; file < files.size(); ++file) {
    for (std::uint64_t index = files[file].first_chunk; index < files[file].end_chunk; ++index) {
      const std::uint64_t size = extent({file, index}).bytes;
      if (chunks.empty() || in_unit + size > unit_bytes) {
        unit_starts.push_back(chunks.size());
        in_unit = 0;
      }
      chunks.push_back({file, index});
      in_unit += size + bytes_per_open;
      bytes += size;
    }
  }
  unit_starts.push_back(chunks.size());
  this->threads = static_cast<unsigned>(std::max<std::size_t>(std::min<std::size_t>(threads, units()), 1));
}

ScanPlan plan_scan(const trace::Archive& archive, trace::Filter filter, unsigned threads, Pairing pairing) {
  threads = base::thread_count(threads);
  trace::Findings findings = archive.findings();
  std::vector<EventFile> files = find_event_files(archive, filter, threads, findings);
  if (pairing == Pairing::none && !filter.window.is_whole()) {
    base::parallel_for(files.size(), threads, [&](std::size_t index, unsigned /*thread*/) {
      skip_chunks_outside(archive, filter.window, files[index]);
    });
  }
  return {archive, std::move(filter), std::move(files), threads, std::move(findings)};
}

}  // namespace otfmill::scan
