#include "analysis/energy/counter.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace otfmill::analysis {
namespace {

using Readings = std::span<const Reading>;

double nanoseconds_before(Readings readings, std::size_t index) {
  return nanoseconds_between(readings[index - 1].time, readings[index].time);
}

/// The median increase for each nanosecond. It passes over zeros, since most failed readings are 0.
double usual_rate(Readings readings) {
  std::vector<double> rates;
  Reading before = readings[0];
  for (const Reading after : readings.subspan(1)) {
    if (after.value == 0 || after.value == before.value) continue;
    if (after.value > before.value && after.time > before.time)
      rates.push_back((after.value - before.value) / nanoseconds_between(before.time, after.time));
    before = after;
  }
  if (rates.empty()) return 0;
  const auto middle = rates.begin() + static_cast<std::ptrdiff_t>((rates.size() - 1) / 2);
  std::nth_element(rates.begin(), middle, rates.end());
  return *middle;
}

/// Searches for the reading at which the counter is back at `level`, starting from one that is far from it. Returns
/// `end` unless it gets there by a jump: after a wrap or a reset it climbs back step by step.
template <class Iterator>
Iterator jump_back_to(double level, const Iterator& start, const Iterator& end) {
  constexpr int most_changes = 64;  // Keeps the search short in a series that only falls.
  int changes = 0;
  for (Iterator next = start + 1; next != end && changes < most_changes; ++next) {
    const double way_back = (next->value - start->value) / (level - start->value);
    if (way_back > 0.5) return way_back >= 1 ? next : end;
    changes += next->value != (next - 1)->value ? 1 : 0;
  }
  return end;
}

/// At each fall, either the readings before it were too high, or those after it are too low, or the fall is real.
/// Readings count as failed if the increase without them is nearer to the usual one than that of a reset.
std::size_t drop_failed_readings(std::vector<Reading>& readings) {
  const double rate = usual_rate(readings);
  const auto fits_better = [&](Reading first, Reading last, double by_reset) {
    return rate * nanoseconds_between(first.time, last.time) <= (last.value - first.value + by_reset) / 2;
  };
  auto kept = readings.begin() + 1;
  for (auto next = kept; next != readings.end(); *kept++ = *next++) {
    const Reading top = kept[-1];
    if (next->value >= top.value) continue;
    const auto earlier = jump_back_to(next->value, std::reverse_iterator(kept), readings.rend());
    const auto later = jump_back_to(top.value, next, readings.end());
    if (earlier != readings.rend() && fits_better(*earlier, *next, top.value - earlier->value + next->value))
      kept = earlier.base();
    else if (later != readings.end() && fits_better(top, *later, later->value))
      next = later;
  }
  const auto failed = static_cast<std::size_t>(readings.end() - kept);
  readings.erase(kept, readings.end());
  return failed;
}

/// What the rises of a counter say about the intervals in which it did not rise.
class Rises {
 public:
  explicit Rises(Readings readings) {
    for (std::size_t i = 1; i < readings.size(); ++i) {
      const double increase = readings[i].value - readings[i - 1].value;
      if (increase <= 0) continue;
      ++count_;
      largest_ = std::max(largest_, increase);
      if (const double interval = nanoseconds_before(readings, i); interval > 0)
        steepest_ = std::max(steepest_, increase / interval);
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double most_in(double nanoseconds) const {
    return power_leeway * std::max(largest_, steepest_ * nanoseconds);
  }

 private:
  std::size_t count_ = 0;
  double largest_ = 0;
  double steepest_ = 0;
};

/// Failed readings at either end make no fall, only a first or last rise that dwarfs all the others.
std::size_t drop_failed_ends(std::vector<Reading>& readings) {
  const std::size_t size = readings.size();
  const auto differ = [](Reading one, Reading other) { return one.value != other.value; };
  // The readings that the first and the last change lead to.
  const std::size_t first = std::adjacent_find(readings.begin(), readings.end(), differ) - readings.begin() + 1;
  const std::size_t last = readings.rend() - std::adjacent_find(readings.rbegin(), readings.rend(), differ) - 1;
  if (first >= size || last <= first) return 0;
  const auto is_wild = [&](std::size_t index, Readings others) {
    const double increase = readings[index].value - readings[index - 1].value;
    const auto dwarfs = [&](const Rises& rises) {
      constexpr double wild = 25;
      return increase > wild * rises.most_in(nanoseconds_before(readings, index));
    };
    // The first few mostly settle it, and there may be millions.
    constexpr std::size_t few = 64;
    if (!dwarfs(Rises(others.first(std::min(few, others.size()))))) return false;
    constexpr std::size_t enough_rises = 2;
    const Rises rises(others);
    return rises.count() >= enough_rises && dwarfs(rises);
  };
  if (is_wild(last, Readings(readings).subspan(first, last - first))) readings.resize(last);
  if (is_wild(first, Readings(readings).subspan(first)))
    readings.erase(readings.begin(), readings.begin() + static_cast<std::ptrdiff_t>(first));
  return size - readings.size();
}

/// The first of the sensor's usual ranges that holds all readings, or else the first power of two.
double guessed_range(const SensorType& type, Readings readings) {
  const double highest = std::ranges::max(readings, {}, &Reading::value).value;
  const auto usual = std::ranges::lower_bound(type.usual_wraps, highest);
  return usual != type.usual_wraps.end() ? *usual : std::exp2(std::floor(std::log2(std::max(highest, 1.0))) + 1);
}

}  // namespace

void to_increases(const SensorType& type, std::vector<Reading>& readings, SensorFaults& faults) {
  const bool falls = !std::ranges::is_sorted(readings, {}, &Reading::value);
  if (falls) faults.failed_readings += drop_failed_readings(readings);
  faults.failed_readings += drop_failed_ends(readings);
  // These two only explain falls.
  const Rises rises(falls ? readings : Readings());
  const double range = type.wrap ? *type.wrap : falls ? guessed_range(type, readings) : 0;
  for (std::size_t i = readings.size() - 1; i > 0; --i) {
    const double before = readings[i - 1].value;
    const double after = readings[i].value;
    double& increase = readings[i].value;
    increase = after - before;
    if (increase >= 0) continue;

    const double most = rises.count() > 0 ? rises.most_in(nanoseconds_before(readings, i)) : std::abs(before) / 2;
    const double by_wrap = range - before + after;
    const double by_reset = after >= 0 && after <= std::min(most, before / 2) ? after : 0;
    const bool wrapped = by_wrap >= 0 && (by_wrap <= most || (type.wrap && after != 0));
    ++(wrapped ? faults.wraps : faults.restarts);
    increase = wrapped ? by_wrap : by_reset;
    if (wrapped && type.wrap && by_wrap <= most) continue;

    // The bounds also hold the explanations that were too unlikely to be chosen, unless they are absurd.
    double high = std::max(most, increase);
    for (const double unlikely : {by_wrap, after}) {
      if (unlikely <= power_leeway * power_leeway * most) high = std::max(high, unlikely);
    }
    faults.doubts[readings[i].time] +=
        {std::max(increase - by_reset, 0.0) * type.scale, (high - increase) * type.scale};
  }
}

}  // namespace otfmill::analysis
