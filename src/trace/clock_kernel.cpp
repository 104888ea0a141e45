// `convert_times` in vector code. A block of times is taken relative to its first, where doubles are exact or nearly
// so. A block that is out of that range, or has a time too close to half a nanosecond to call, takes the plain way.

#include <algorithm>
#include <bit>
#include <cmath>

#include "format/vectorised.hpp"
#include "trace/clock.hpp"

namespace otfmill::trace {
namespace {

/// Adding this rounds a double below 2^51 to an integer, and leaves that integer in the low bits.
constexpr double rounder = 0x1.8p52;
constexpr std::uint64_t rounder_bits = std::bit_cast<std::uint64_t>(rounder);
constexpr int exact_bits = 50;
constexpr double exact_range = 0x1p50;

struct TimeLine {
  std::uint64_t first_ticks;
  double first_elapsed;  ///< Since the interval began.
  double slope;
  double units_per_tick;
  std::int64_t first_time;
  double first_fraction;  ///< Of a unit, which `first_time` lacks.
  double safe_distance;   ///< From a whole unit, up to which rounding errors cannot change the result.
};

/// Returns false if any result is in doubt.
OTFMILL_VECTORISED bool convert_on_line(const std::uint64_t* ticks, std::size_t count, TimeLine line,
                                        std::int64_t* times) {
  const std::uint64_t span = ticks[count - 1] - line.first_ticks;
  const double first_drift = line.slope * line.first_elapsed + rounder;
  std::uint64_t doubt = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t step = ticks[i] - line.first_ticks;
    const double since_first = std::bit_cast<double>(step + rounder_bits) - rounder;
    const double drift = line.slope * (line.first_elapsed + since_first) + rounder;
    const double time = (since_first + (drift - first_drift)) * line.units_per_tick + line.first_fraction;
    const double rounded = time + rounder;
    times[i] = line.first_time + static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(rounded) - rounder_bits);
    doubt |=
        step | (span - step) | std::bit_cast<std::uint64_t>(line.safe_distance - std::abs(time - (rounded - rounder)));
  }
  return doubt >> 63 == 0;
}

bool convert_block(std::span<const std::uint64_t> ticks, const ClockCorrection& correction, const Clock& clock,
                   TimeUnit unit, std::int64_t* times) {
  const ClockCorrection::Interval interval = correction.interval_at(ticks.front());
  if (ticks.back() < ticks.front() || ticks.back() > interval.end || (ticks.back() - ticks.front()) >> exact_bits != 0)
    return false;
  const auto first_elapsed = static_cast<double>(Int128{ticks.front()} - interval.begin);
  const Int128 units_per_second = unit == TimeUnit::ticks ? Int128{clock.ticks_per_second} : nanoseconds_per_second;
  const auto ticks_per_second = static_cast<double>(clock.ticks_per_second);
  const double units_per_tick = static_cast<double>(units_per_second) / ticks_per_second;
  const double reach = (2 * static_cast<double>(ticks.back() - ticks.front()) + 2) * units_per_tick + 1;
  if (std::abs(first_elapsed) >= exact_range || std::abs(interval.slope) > 0.5 || reach >= exact_range / 16)
    return false;

  const Ticks first = correction.correct(ticks.front());
  if (correction.correct(ticks.back()) < first) return false;  // The corrected clock wraps round.
  const std::int64_t first_time = time_in(unit, clock, first);
  double first_fraction = 0;
  if (unit == TimeUnit::nanoseconds) {
    const Int128 scaled = (Int128{first.value} - clock.origin.value) * units_per_second;
    first_fraction = static_cast<double>(scaled - Int128{first_time} * clock.ticks_per_second) / ticks_per_second;
    if (std::abs(first_fraction) > 1) return false;  // The time has overflowed.
  }
  const TimeLine line{ticks.front(), first_elapsed,  interval.slope,           units_per_tick,
                      first_time,    first_fraction, 0.5 - reach / exact_range};
  return convert_on_line(ticks.data(), ticks.size(), line, times);
}

}  // namespace

void convert_times(std::span<const std::uint64_t> local_ticks, const ClockCorrection& correction, const Clock& clock,
                   TimeUnit unit, std::int64_t* times) {
  constexpr std::size_t block_size = 1024;
  for (std::size_t first = 0; first < local_ticks.size(); first += block_size) {
    const auto block = local_ticks.subspan(first, std::min(block_size, local_ticks.size() - first));
    if (convert_block(block, correction, clock, unit, times + first)) continue;
    for (std::size_t i = 0; i < block.size(); ++i)
      times[first + i] = time_in(unit, clock, correction.correct(block[i]));
  }
}

}  // namespace otfmill::trace
