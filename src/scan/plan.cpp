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
                                     const trace::ClockCorrection& correction, format::ChunkExtent chunk) {
  format::Bytes bytes;
  file.read(chunk.offset, format::chunk_header_bytes + format::timestamp_bytes, bytes);
  try {
    format::ByteReader reader(bytes, format::chunk_header_bytes, format::decode_chunk_header(bytes).big_endian);
    if (reader.byte() != format::code::timestamp) return std::nullopt;
    return archive.clock().nanoseconds(correction.correct(reader.fixed(8)));
  } catch (const format::Malformed&) {
    return std::nullopt;
  }
}

/// The time of each chunk's first event, in nanoseconds. Empty if one is damaged, or if they do not rise.
std::vector<std::int64_t> chunk_starts(const trace::Archive& archive, const EventFile& file) {
  trace::LocalDefinitions local(archive, file.is_peer);
  trace::Findings found_again_by_the_scan;
  if (file.has_definitions && !local.read(*file.location, found_again_by_the_scan)) return {};
  const format::File events = archive.storage().open(archive.paths().events(file.location->id));
  const SliceGrid grid(archive, file.bytes);
  std::vector<std::int64_t> starts;
  for (std::uint64_t chunk = file.first_chunk; chunk < file.end_chunk; ++chunk) {
    const auto start = start_of(archive, events, local.correction(), grid.chunk_of(chunk));
    // Where a chunk is damaged or time runs backwards, any chunk may reach into the window.
    if (!start || (!starts.empty() && *start < starts.back())) return {};
    starts.push_back(*start);
  }
  return starts;
}

}  // namespace

std::vector<EventFile> find_event_files(const trace::Archive& archive, std::span<const Reach> reach, unsigned threads,
                                        trace::Findings& findings) {
  const trace::Locations& locations = archive.locations();
  std::vector<std::optional<std::uint64_t>> event_bytes(locations.size());
  std::vector<std::uint8_t> has_definitions(locations.size());
  constexpr std::size_t locations_per_thread = 64;
  threads = static_cast<unsigned>(std::min<std::size_t>(threads, 1 + locations.size() / locations_per_thread));
  base::parallel_for(locations.size(), threads, [&](std::size_t index, unsigned /*thread*/) {
    if (reach[index] == Reach::none) return;
    event_bytes[index] = archive.storage().size_if_present(archive.paths().events(locations[index].id));
    has_definitions[index] =
        archive.storage().size_if_present(archive.paths().definitions(locations[index].id)) ? 1 : 0;
  });

  std::vector<EventFile> files;
  trace::Findings missing;
  std::vector<trace::Damage> refused;
  std::optional<trace::LocalFiles> others;
  for (const trace::Location& location : locations) {
    const std::optional<std::uint64_t> bytes = event_bytes[location.index];
    // libotf2 writes no files for a location that it was never asked to write to.
    if (reach[location.index] == Reach::none || (!bytes && location.declared_events == 0)) continue;
    const bool is_peer = reach[location.index] == Reach::peer;
    const bool defined = has_definitions[location.index] != 0;
    const bool lacks_definitions = !defined && bytes > format::chunk_header_bytes + format::timestamp_bytes;
    if (!defined && !others) others = trace::survey_local_files(archive);
    if (!bytes) {
      const std::string loss = "the location's " + base::counted(location.declared_events, "declared event");
      missing.damage.push_back(trace::missing_file(archive.paths().events(location.id), loss));
    } else if (lacks_definitions && others == trace::LocalFiles::needed) {
      missing.damage.push_back(
          trace::missing_file(archive.paths().definitions(location.id), trace::loss_without_local_definitions));
    } else {
      if (lacks_definitions && others == trace::LocalFiles::idle)
        findings.add(trace::Anomaly::some_local_definitions, location.id);
      const std::uint64_t chunks = SliceGrid(archive, *bytes).size();
      files.push_back({&location, *bytes, defined, is_peer, 0, chunks});
      continue;
    }
    missing.survivors[location.id] = 0;
    if (!is_peer && !archive.salvage()) refused.push_back(missing.damage.back());
  }
  if (!refused.empty()) trace::refuse(refused);
  if (others == trace::LocalFiles::absent && !files.empty()) findings.add(trace::Anomaly::no_local_definitions);
  findings.merge(missing);
  return files;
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
  const std::uint64_t last_begun = file.first_chunk + std::max<std::uint64_t>(begun_before, 1) - 1;
  file.first_chunk = std::max(file.first_chunk, last_begun - last_begun % SliceGrid(archive, file.bytes).per_chunk());
}

ScanPlan::ScanPlan(const trace::Archive& archive, std::vector<EventFile> event_files, Order order, unsigned threads,
                   trace::Findings findings)
    : archive(archive), findings(std::move(findings)), files(std::move(event_files)), order(order) {
  for (std::uint32_t file = 0; file < files.size(); ++file) {
    for (std::uint64_t index = files[file].first_chunk; index < files[file].end_chunk; ++index)
      chunks.push_back({file, index});
  }
  if (order == Order::by_time) {
    base::parallel_for(files.size(), threads, [&](std::size_t index, unsigned /*thread*/) {
      if (files[index].end_chunk - files[index].first_chunk > 1)
        files[index].starts = chunk_starts(archive, files[index]);
    });
    const auto key = [&](Chunk chunk) {
      return std::pair(files[chunk.file].location->host, files[chunk.file].start_of(chunk.index));
    };
    std::stable_sort(chunks.begin(), chunks.end(), [&](Chunk a, Chunk b) { return key(a) < key(b); });
  }
  std::uint64_t in_unit = 0;
  for (std::size_t place = 0; place < chunks.size(); ++place) {
    const Chunk chunk = chunks[place];
    const std::uint64_t size = bytes_of(chunk);
    const bool goes_on = place > 0 && chunks[place - 1].file == chunk.file;
    // A unit that goes on with a file waits for the end of the unit before. So that one should be short, and a file's
    // short end is not worth a unit.
    const bool is_short_end = goes_on && chunk.index + 1 == files[chunk.file].end_chunk && size < unit_bytes / 4;
    const std::uint64_t most = goes_on && order != Order::in_blocks ? unit_bytes / 4 : unit_bytes;
    const bool may_begin_unit = order == Order::whole_locations ? !goes_on : !is_short_end;
    if (place == 0 || (may_begin_unit && in_unit + size > most)) {
      unit_starts.push_back(place);
      in_unit = 0;
    }
    in_unit += size + bytes_per_open;
    bytes += size;
  }
  unit_starts.push_back(chunks.size());
  this->threads = static_cast<unsigned>(std::max<std::size_t>(std::min<std::size_t>(threads, units()), 1));
}

}  // namespace otfmill::scan
