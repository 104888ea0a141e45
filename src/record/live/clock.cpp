#include "record/live/clock.hpp"

#include "record/file_system.hpp"

namespace otfmill::record {

void Clock::choose(bool monotonic) {
  // The kernel keeps its own time by the counter only if that is steady and agrees between all cores.
  cpu_counter_ =
      !monotonic && kernel_file("/sys/devices/system/clocksource/clocksource0/current_clocksource") == "tsc\n";
}

std::int64_t Clock::nanoseconds(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

ClockReading Clock::reading() {
  ClockReading best;
  std::uint64_t narrowest = UINT64_MAX;
  // The best of a few, since any one may be interrupted.
  for (int attempt = 0; attempt < 5; ++attempt) {
    const std::uint64_t before = now();
    const std::int64_t monotonic = nanoseconds(CLOCK_MONOTONIC);
    const std::uint64_t width = now() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    const std::int64_t ticks = cpu_counter_ ? static_cast<std::int64_t>(before + width / 2) : monotonic;
    best = {ticks, monotonic, nanoseconds(CLOCK_REALTIME)};
  }
  return best;
}

}  // namespace otfmill::record
