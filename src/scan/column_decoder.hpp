#pragma once

#include <cstdint>
#include <span>

#include "format/chunk_reader.hpp"
#include "scan/event_columns.hpp"

namespace otfmill::scan {

/// An event whose bytes cannot be what they claim.
struct MalformedEvent {
  std::uint32_t event;  ///< The index in the chunk.
  format::Malformed cause;
};

/// Decodes a chunk's events kind by kind, which leaves few branches to mispredict. Ids stay local.
/// Not thread-safe: use one per thread.
class ColumnDecoder {
 public:
  /// Throws `MalformedEvent`, though not always for the first. `metrics` gets the indices of the Metric events if those
  /// are wanted, and `unknown` those of events of an unknown kind.
  void decode(const format::ChunkReader& chunk, const EventKinds& wanted, EventColumns& columns);

  std::span<const std::uint32_t> metrics;
  format::Buffer<std::uint32_t> unknown;

 private:
  void sort_by_kind(const format::EventFrames& frames, const EventKinds& wanted, EventColumns& columns);

  format::Record record_;
};

}  // namespace otfmill::scan
