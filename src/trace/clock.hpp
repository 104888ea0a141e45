#pragma once

// From a location's own ticks to the trace's time, exactly.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/wide_sum.hpp"
#include "otfmill/record_kinds.hpp"

namespace otfmill::trace {

using base::Int128;

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

/// The trace's clock.
struct Clock {
  std::uint64_t ticks_per_second = nanoseconds_per_second;
  Ticks origin;
  /// Of the run, in ticks, as the trace declares it. It is often wrong.
  std::uint64_t length = 0;

  /// Since the origin, to the nearest nanosecond; halves round away from zero.
  [[nodiscard]] std::int64_t nanoseconds(Ticks time) const;
  /// The first reading that is at `time_ns` or later, within the clock's range.
  [[nodiscard]] Ticks first_tick_at(std::int64_t time_ns) const;
  /// The last reading that is at `time_ns` or earlier, within the clock's range.
  [[nodiscard]] Ticks last_tick_at(std::int64_t time_ns) const;
};

/// Corrects one location's clock by interpolating between its measured offsets, with libotf2's rounding.
class ClockCorrection {
 public:
  /// One stretch between two offsets. The first and the last reach beyond their ends.
  struct Interval {
    std::uint64_t begin = 0;
    std::uint64_t end = UINT64_MAX;
    std::int64_t offset = 0;
    double slope = 0;
  };

  /// A lone offset corrects nothing. Returns false, and ignores the offset, if it is not later than the last.
  bool add(const definition::ClockOffset& offset);

  [[nodiscard]] Interval interval_at(std::uint64_t local_ticks) const;
  [[nodiscard]] Ticks correct(std::uint64_t local_ticks) const;

 private:
  std::vector<Interval> intervals_;
  std::optional<definition::ClockOffset> last_;
};

/// What the times of a scan count since the clock's origin.
enum class TimeUnit : std::uint8_t { nanoseconds, ticks };

inline std::int64_t time_in(TimeUnit unit, const Clock& clock, Ticks time) {
  return unit == TimeUnit::ticks ? static_cast<std::int64_t>(time.value - clock.origin.value) : clock.nanoseconds(time);
}

/// Sets each of `times` to `time_in(unit, clock, correction.correct(local))`, several times faster.
void convert_times(std::span<const std::uint64_t> local_ticks, const ClockCorrection& correction, const Clock& clock,
                   TimeUnit unit, std::int64_t* times);

}  // namespace otfmill::trace
