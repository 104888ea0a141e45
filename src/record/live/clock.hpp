#pragma once

#include <cstdint>
#include <ctime>

#include "record/journal.hpp"

namespace otfmill::record {

/// The clock of every event: the CPU's time-stamp counter where that is safe, and CLOCK_MONOTONIC elsewhere.
class Clock {
 public:
  /// Call this once, before the first reading.
  static void choose(bool monotonic);
  [[nodiscard]] static bool is_cpu_counter() { return cpu_counter_; }

  static std::uint64_t now() {
#ifdef __x86_64__
    if (cpu_counter_) [[likely]]
      return __builtin_ia32_rdtsc();
#endif
    return nanoseconds(CLOCK_MONOTONIC);
  }

  /// Ties the ticks to the system's clocks.
  static ClockReading reading();

 private:
  static std::int64_t nanoseconds(clockid_t clock);

  static inline bool cpu_counter_ = false;
};

}  // namespace otfmill::record
