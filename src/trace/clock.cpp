#include "trace/clock.hpp"

#include <algorithm>
#include <cmath>

namespace otfmill::trace {
namespace {

Int128 wide_nanoseconds(const Clock& clock, std::uint64_t ticks) {
  const Int128 scaled = (Int128{ticks} - clock.origin.value) * nanoseconds_per_second;
  const Int128 half = clock.ticks_per_second / 2;
  return (scaled + (scaled < 0 ? -half : half)) / clock.ticks_per_second;
}

/// The number of readings that are earlier than `time_ns`.
Int128 ticks_before(const Clock& clock, Int128 time_ns) {
  Int128 low = 0;
  for (Int128 high = Int128{1} << 64; low < high;) {
    const Int128 middle = (low + high) / 2;
    if (wide_nanoseconds(clock, static_cast<std::uint64_t>(middle)) < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

}  // namespace

std::int64_t Clock::nanoseconds(Ticks time) const {
  return static_cast<std::int64_t>(wide_nanoseconds(*this, time.value));
}

Ticks Clock::first_tick_at(std::int64_t time_ns) const {
  return {static_cast<std::uint64_t>(std::min(ticks_before(*this, time_ns), Int128{UINT64_MAX}))};
}

Ticks Clock::last_tick_at(std::int64_t time_ns) const {
  return {static_cast<std::uint64_t>(std::max(ticks_before(*this, Int128{time_ns} + 1) - 1, Int128{0}))};
}

bool ClockCorrection::add(const definition::ClockOffset& offset) {
  if (last_) {
    if (offset.time <= last_->time) return false;
    // The differences are taken first: offsets may be beyond a double's exact range.
    const double slope =
        static_cast<double>(offset.offset - last_->offset) / static_cast<double>(offset.time.value - last_->time.value);
    if (!intervals_.empty()) intervals_.back().end = last_->time.value;
    intervals_.push_back({last_->time.value, UINT64_MAX, last_->offset, slope});
  }
  last_ = offset;
  return true;
}

ClockCorrection::Interval ClockCorrection::interval_at(std::uint64_t local_ticks) const {
  if (intervals_.empty()) return {.begin = local_ticks};
  return *std::partition_point(intervals_.begin(), intervals_.end(),
                               [&](const Interval& interval) { return interval.end < local_ticks; });
}

Ticks ClockCorrection::correct(std::uint64_t local_ticks) const {
  const Interval interval = interval_at(local_ticks);
  const double elapsed = local_ticks >= interval.begin ? static_cast<double>(local_ticks - interval.begin)
                                                       : -static_cast<double>(interval.begin - local_ticks);
  return {local_ticks + static_cast<std::uint64_t>(interval.offset + std::llrint(interval.slope * elapsed))};
}

}  // namespace otfmill::trace
