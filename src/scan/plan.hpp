#pragma once

// Which bytes a scan reads, and in what portions its threads take them.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "format/chunk.hpp"
#include "scan/piece.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::scan {

/// What a scan would know after a file's earlier chunks, which another process reads and has found to be sound.
struct Handover {
  std::uint64_t first_chunk = 0;  ///< The first of those.
  std::uint64_t next_event = 1;
  std::optional<std::uint64_t> last_ticks;
  std::int64_t last_time = 0;
  std::vector<OpenCall> stack;
};

/// The chunks to read of one location's file of events.
struct EventFile {
  const trace::Location* location = nullptr;
  std::uint64_t bytes = 0;
  bool has_definitions = false;
  std::uint64_t first_chunk = 0;
  std::uint64_t end_chunk = 0;
  std::shared_ptr<const Handover> handover{};
};

/// The selected locations' files. Missing ones throw `DamageError`, or are left out and noted in `findings` when
/// salvaging.
std::vector<EventFile> find_event_files(const trace::Archive& archive, const trace::Filter& filter, unsigned threads,
                                        trace::Findings& findings);

/// The time of each chunk's first event, in nanoseconds. Empty if one is damaged, or if they do not rise.
std::vector<std::int64_t> chunk_starts(const trace::Archive& archive, const EventFile& file);

/// Leaves out the chunks that lie wholly outside the window. For work that needs no call stack.
void skip_chunks_outside(const trace::Archive& archive, trace::Window window_ns, EventFile& file);

struct ScanPlan {
  struct Chunk {
    std::uint32_t file;  ///< In `files`.
    std::uint64_t index;
  };

  /// Plans to read all chunks of `event_files`. Threads beyond the number of units are not used.
  ScanPlan(const trace::Archive& archive, trace::Filter filter, std::vector<EventFile> event_files, unsigned threads,
           trace::Findings findings);

  [[nodiscard]] std::size_t units() const { return unit_starts.size() - 1; }
  [[nodiscard]] format::ChunkExtent extent(Chunk chunk) const {
    return format::chunk_extent(files[chunk.file].bytes, archive.anchor().event_chunk_bytes, chunk.index);
  }

  const trace::Archive& archive;
  trace::Filter filter;
  trace::Findings findings;
  std::vector<EventFile> files;
  /// In the order of the files. Any other will do that keeps each file's own order.
  std::vector<Chunk> chunks;
  /// A unit is what a thread takes at once: one large chunk, or several small ones. Ends with `chunks.size()`.
  std::vector<std::size_t> unit_starts;
  std::uint64_t bytes = 0;
  unsigned threads = 1;
};

/// Whether a scan pairs Enters and Leaves, for which it must read each location from its start.
enum class Pairing : std::uint8_t { calls, none };

ScanPlan plan_scan(const trace::Archive& archive, trace::Filter filter, unsigned threads,
                   Pairing pairing = Pairing::calls);

}  // namespace otfmill::scan
