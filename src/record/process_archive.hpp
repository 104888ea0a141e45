#pragma once

// One process's files in the archive. Making them needs no other process's files, so all can be made at once.
// If a step fails, as on a full disk, nothing is lost and it can be tried again. These throw `FileError`.

#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/record_kinds.hpp"
#include "record/journal.hpp"
#include "record/unfinished.hpp"
#include "record/whole_events.hpp"

namespace otfmill::record {

/// What the archive's definitions say of a process's events.
struct EventTotals {
  std::vector<std::uint64_t> events;  ///< Of each thread.
  std::uint64_t end_ticks = 0;
};

/// Where a thread was at its last event.
struct ThreadPosition {
  std::uint32_t thread = 0;
  RegionId open_call;
  LastContext context;  ///< In its place, under --stacks.
};

struct ProcessEvents {
  EventTotals totals;
  std::vector<ThreadPosition> positions;
  std::vector<std::string> losses;  ///< Each names a damaged file and says what is kept.
  bool may_lack_last_second = false;
};

/// What takes a process's ids and times to the archive's.
struct LocalDefinitions {
  std::vector<definition::MappingTable> tables;
  std::vector<definition::ClockOffset> offsets;

  /// At least the size of their file.
  [[nodiscard]] std::uint64_t most_bytes() const;
};

/// The most that OTF2 allows.
constexpr std::uint64_t largest_chunk_bytes = std::uint64_t{16} << 20;

/// A process whose journal is not usable gets one thread without events.
ProcessEvents write_event_files(const RecordingPaths& paths, std::int64_t rank, const Journal& journal);

/// They suit an archive whose definition chunks hold `most_bytes`, or are the largest.
void write_local_definitions(const RecordingPaths& paths, std::int64_t rank, std::size_t threads,
                             const LocalDefinitions& definitions);

}  // namespace otfmill::record
