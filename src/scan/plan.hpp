#pragma once

// Which bytes a scan reads, and in what units its threads take them.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "scan/calls.hpp"
#include "scan/late_start.hpp"
#include "scan/needs.hpp"
#include "scan/slices.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::scan {

/// What a scan would know after a file's earlier chunks, which another process reads and has found to be sound and
/// to nest plainly.
struct Handover {
  std::uint64_t next_event = 1;
  std::optional<std::uint64_t> last_ticks;
  std::int64_t last_time = 0;
  std::vector<OpenCall> stack;

  static auto fields(auto& it) { return std::tie(it.next_event, it.last_ticks, it.last_time, it.stack); }
};

/// The chunks to read of one location's file of events. Large ones are counted by their slices.
struct EventFile {
  const trace::Location* location = nullptr;
  std::uint64_t bytes = 0;
  bool has_definitions = false;
  bool is_peer = false;  ///< See `Reach::peer`.
  std::uint64_t first_chunk = 0;
  std::uint64_t end_chunk = 0;
  std::shared_ptr<const Handover> handover{};
  /// Another process consumes the chunks before this one. They are read only for the state that they leave.
  std::uint64_t first_consumed = 0;
  /// With `Order::by_time`: the time of each chunk's first event, unless there is one chunk or they do not rise.
  /// A slice has the time of its chunk.
  std::vector<std::int64_t> starts{};

  /// The earliest of all times where it is not known.
  [[nodiscard]] std::int64_t start_of(std::uint64_t chunk) const {
    return starts.empty() ? INT64_MIN : starts[chunk - first_chunk];
  }
};

/// The files of the locations that `reach` names. Missing ones throw `DamageError`, or are left out and noted in
/// `findings` when salvaging and where they are peers.
std::vector<EventFile> find_event_files(const trace::Archive& archive, std::span<const Reach> reach, unsigned threads,
                                        trace::Findings& findings);

/// Leaves out the chunks that lie wholly outside the window. For work that needs no call stack.
void skip_chunks_outside(const trace::Archive& archive, trace::Window window_ns, EventFile& file);

struct ScanPlan {
  struct Chunk {
    std::uint32_t file;  ///< In `files`.
    std::uint64_t index;
  };

  /// Plans to read all chunks of `event_files`. Threads beyond the number of units are not used.
  ScanPlan(const trace::Archive& archive, std::vector<EventFile> event_files, Order order, unsigned threads,
           trace::Findings findings);

  /// Keeps the files, but none of their chunks.
  void read_no_events() {
    chunks.clear();
    unit_starts = {0};
    bytes = 0;
    threads = 1;
  }

  [[nodiscard]] std::size_t units() const { return unit_starts.size() - 1; }
  [[nodiscard]] std::span<const Chunk> chunks_of(std::size_t unit) const {
    return std::span(chunks).subspan(unit_starts[unit], unit_starts[unit + 1] - unit_starts[unit]);
  }
  [[nodiscard]] std::uint64_t bytes_of(Chunk chunk) const {
    return SliceGrid(archive, files[chunk.file].bytes).bytes_of(chunk.index);
  }

  const trace::Archive& archive;
  /// Those of the archive's global files, and the files that are missing.
  trace::Findings findings;
  std::vector<EventFile> files;
  Order order;
  /// Each file's chunks keep their order.
  std::vector<Chunk> chunks;
  /// A unit is what a thread takes at once. Ends with `chunks.size()`.
  std::vector<std::size_t> unit_starts;
  std::uint64_t bytes = 0;
  unsigned threads = 1;
  std::shared_ptr<LateStart> late_start = std::make_shared<LateStart>();
};

}  // namespace otfmill::scan
