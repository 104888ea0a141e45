#include "record/clock_correction.hpp"

#include <algorithm>
#include <cmath>

namespace otfmill::record {

double ticks_per_second(const ClockReading& first, const ClockReading& last) {
  constexpr double nanoseconds = 1e9;
  const auto ticks = static_cast<double>(last.ticks - first.ticks);
  const auto elapsed = static_cast<double>(last.monotonic_ns - first.monotonic_ns);
  return ticks > 0 && elapsed > 0 ? std::clamp(ticks / elapsed * nanoseconds, 1e3, 1e12) : nanoseconds;
}

double ticks_per_second(const Journal& journal) {
  return ticks_per_second(journal.clock.front(), journal.clock.back());
}

ClockCorrection::ClockCorrection(const Journal& leader, double reference_ticks_per_second) {
  if (leader.offsets.empty()) return;
  const MeasuredOffset first = leader.offsets.front();
  MeasuredOffset last = leader.offsets.back();
  if (last.ticks <= first.ticks) {
    // The run died before its second measurement, and libotf2 ignores a lone offset. So the first is repeated a
    // second later, changed only if the two hosts' clocks have different nominal rates.
    const double rate = ticks_per_second(leader);
    const double lag = reference_ticks_per_second - rate;
    constexpr double same_rate_within = 1e-3;
    last.ticks = first.ticks + std::llround(rate);
    last.offset = first.offset + (std::abs(lag) < same_rate_within * rate ? 0 : std::llround(lag));
  }
  for (const MeasuredOffset& measured : {first, last})
    offsets_.push_back({.time = {static_cast<std::uint64_t>(measured.ticks)}, .offset = measured.offset});
}

std::uint64_t ClockCorrection::operator()(std::uint64_t ticks) const {
  if (offsets_.empty()) return ticks;
  const definition::ClockOffset& first = offsets_.front();
  const definition::ClockOffset& last = offsets_.back();
  const double slope =
      static_cast<double>(last.offset - first.offset) / static_cast<double>(last.time.value - first.time.value);
  const auto elapsed = static_cast<double>(static_cast<std::int64_t>(ticks - first.time.value));
  return ticks + static_cast<std::uint64_t>(first.offset + std::llrint(slope * elapsed));
}

}  // namespace otfmill::record
