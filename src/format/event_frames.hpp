#pragma once

// The first pass over a chunk of events: where each one is, when, and of what kind.

#include <cstdint>
#include <optional>
#include <vector>

#include "format/byte_reader.hpp"

namespace otfmill::format {

/// One element for each event, in file order.
struct EventFrames {
  Buffer<std::uint64_t> ticks;
  Buffer<std::uint8_t> codes;
  /// An Enter's or a Leave's region. For any other event, the offset of the byte after its code.
  Buffer<std::uint32_t> operands;

  /// The indices of the events that are neither Enter nor Leave.
  Buffer<std::uint32_t> others;

  struct AttributeList {
    std::uint32_t event;
    std::uint32_t offset;  ///< Of the byte after the list's code.
  };
  Buffer<AttributeList> attribute_lists;

  [[nodiscard]] std::size_t size() const { return codes.size(); }
  /// Drops the events from `size` on.
  void truncate(std::size_t size);
  void clear();
};

/// Where framing starts, and afterwards where it stopped: always between two events.
struct FramingPosition {
  std::size_t offset = 0;
  std::optional<std::uint64_t> ticks;  ///< The latest timestamp; none at the start of a chunk.
};

/// Replaces `frames` with the whole events up to the next end mark, where it leaves `position`. If it meets anything
/// else, or the end of the bytes, it returns the reason.
std::optional<Malformed> frame_events(ByteSpan bytes, bool big_endian, FramingPosition& position, EventFrames& frames);

}  // namespace otfmill::format
