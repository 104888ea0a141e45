#pragma once

// Receives that were posted while recording was off. Left out, each would shift all later matches on its channel. So
// those that are still open get their request records, in order, before the next receive that is recorded.

#include <atomic>
#include <cstdint>

#include "record/live/event_stream.hpp"

namespace otfmill::record::paused_receives {

/// Returns its request id.
std::uint64_t add();
void remove(std::uint64_t id);

extern std::atomic<bool> any;
void write_all(EventStream& events, std::uint64_t ticks);

inline void catch_up(EventStream& events, std::uint64_t ticks) {
  if (any.load(std::memory_order_relaxed)) [[unlikely]]
    write_all(events, ticks);
}

}  // namespace otfmill::record::paused_receives
