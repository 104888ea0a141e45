#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "record/unwind/unwinder.hpp"

namespace otfmill::record {

/// Takes a thread's samples from its signal handler to whoever writes its events, without a lock.
class SampleQueue {
 public:
  /// Async-signal-safe. The sample is dropped if there is no room.
  void push(std::uint64_t ticks, CallStack stack) {
    std::uint64_t end = end_.load(std::memory_order_relaxed);
    if (end + 1 + stack.size() - begin_.load(std::memory_order_acquire) > slots_.size()) return;
    slot(end++) = {ticks, stack.size()};
    for (const StackFrame& frame : stack) slot(end++) = {frame.address, frame.function};
    end_.store(end, std::memory_order_release);
  }

  [[nodiscard]] bool empty() const {
    return begin_.load(std::memory_order_relaxed) == end_.load(std::memory_order_acquire);
  }

  /// Returns the ticks of the oldest sample, which there must be.
  std::uint64_t pop(std::vector<StackFrame>& stack) {
    std::uint64_t begin = begin_.load(std::memory_order_relaxed);
    const auto [ticks, frames] = slot(begin++);
    stack.resize(frames);
    for (StackFrame& frame : stack) {
      const auto [address, function] = slot(begin++);
      frame = {address, function};
    }
    begin_.store(begin, std::memory_order_release);
    return ticks;
  }

 private:
  using Slot = std::array<std::uint64_t, 2>;
  Slot& slot(std::uint64_t position) { return slots_[position % slots_.size()]; }

  std::atomic<std::uint64_t> begin_ = 0;
  std::atomic<std::uint64_t> end_ = 0;
  /// Enough for the deepest stacks at 1,000 Hz, between two visits of the sampler's thread.
  std::array<Slot, 16384> slots_;
};

}  // namespace otfmill::record
