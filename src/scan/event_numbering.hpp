#pragma once

#include <cstdint>
#include <optional>

#include "format/chunk_reader.hpp"
#include "trace/findings.hpp"

namespace otfmill::scan {

/// Follows one file from chunk to chunk: numbers its events, and notices chunks that are repeated, swapped or left out.
class EventNumbering {
 public:
  explicit EventNumbering(std::uint64_t first_chunk = 0) : anchored_(first_chunk == 0) {}
  /// Goes on after sound chunks whose headers were right.
  static EventNumbering resumed_at(std::uint64_t position);

  /// Takes the chunk whose header was just read. Returns a fault if that header does not follow on from the chunk
  /// before: then the chunk's events are not to be used.
  std::optional<format::Fault> begin(const format::ChunkReader& chunk);
  /// Call this after the chunk's last portion, or in place of reading it if `begin` gave a fault.
  void end(const format::ChunkReader& chunk, bool sound);

  /// The position of the current chunk's first event; after `end`, of the next one's.
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  std::uint64_t position_ = 1;
  bool anchored_;  ///< `position_` comes from counting, not from a header.
  /// Where the next header must start, if the last one counted its own chunk's events right.
  std::optional<std::uint64_t> due_;
};

/// The report for a fault in a chunk of events.
trace::Damage event_damage(const format::ChunkReader& chunk, const format::Fault& fault,
                           std::uint64_t first_lost_event);

}  // namespace otfmill::scan
