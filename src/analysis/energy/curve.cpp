#include "analysis/energy/curve.hpp"

#include <algorithm>
#include <cmath>

namespace otfmill::analysis {
namespace {

/// In the units of the samples, times seconds for power. A counter's readings are increases by now.
double used_between(SensorKind kind, Reading before, Reading after) {
  const double seconds = nanoseconds_between(before.time, after.time) * 1e-9;
  switch (kind) {
    case SensorKind::interval_next: return before.value;
    case SensorKind::power: return (before.value + after.value) / 2 * seconds;
    case SensorKind::power_last: return after.value * seconds;
    case SensorKind::power_next: return before.value * seconds;
    default: return after.value;
  }
}

}  // namespace

EnergyCurve::EnergyCurve(const SensorType& type, std::vector<Reading> readings) {
  std::erase_if(readings, [](Reading reading) { return !std::isfinite(reading.value); });
  const auto earlier = [](Reading a, Reading b) { return a.time < b.time; };
  if (!std::is_sorted(readings.begin(), readings.end(), earlier))
    std::stable_sort(readings.begin(), readings.end(), earlier);
  if (readings.empty()) return;
  if (type.kind == SensorKind::counter) to_increases(readings, type.wrap);

  times_.reserve(readings.size());
  joules_.reserve(readings.size());
  times_.push_back(readings[0].time);
  joules_.push_back(0);
  // Summed before it is scaled, so that a counter's whole units stay exact.
  double used = 0;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const Reading before = readings[i - 1];
    const Reading after = readings[i];
    used += used_between(type.kind, before, after);
    if (after.time == before.time) {
      if (joules_.size() > 1) joules_.back() = used * type.scale;
      continue;
    }
    times_.push_back(after.time);
    joules_.push_back(used * type.scale);
    if (type.kind != SensorKind::power) continue;
    bends_.push_back((after.value - before.value) / 2 * nanoseconds_between(before.time, after.time) * 1e-9 *
                     type.scale);
  }
}

// A counter that falls has wrapped round, or was reset, or misread. Unless its range is known, an explanation counts
// only if the increase that follows from it is like the others.
void EnergyCurve::to_increases(std::vector<Reading>& readings, std::optional<double> wrap) {
  constexpr double leeway = 4;
  double largest = 0;
  double steepest = 0;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const double increase = readings[i].value - readings[i - 1].value;
    const double interval = nanoseconds_between(readings[i - 1].time, readings[i].time);
    largest = std::max(largest, increase);
    if (increase > steepest * interval && interval > 0) steepest = increase / interval;
  }
  for (std::size_t i = readings.size() - 1; i > 0; --i) {
    const double before = readings[i - 1].value;
    const double after = readings[i].value;
    double& increase = readings[i].value;
    increase = after - before;
    if (increase >= 0) continue;
    const double interval = nanoseconds_between(readings[i - 1].time, readings[i].time);
    const double likely = largest > 0 ? leeway * std::max(largest, steepest * interval) : before / 2;
    const double wrapped = wrap.value_or(std::exp2(std::floor(std::log2(std::max(before, 1.0))) + 1)) - before + after;
    if (wrapped >= 0 && (wrap || wrapped <= likely)) {
      increase = wrapped;
      ++wraps_;
    } else {
      increase = after >= 0 && after <= std::min(likely, before / 2) ? after : 0;
      ++restarts_;
    }
  }
}

double EnergyCurve::joules_at(std::int64_t time) const {
  if (times_.empty() || time <= times_.front()) return 0;
  if (time >= times_.back()) return joules_.back();
  return joules_at(time, std::upper_bound(times_.begin(), times_.end(), time) - times_.begin() - 1);
}

double EnergyCurve::joules_at(std::int64_t time, std::size_t index) const {
  if (time == times_[index + 1]) return joules_[index + 1];
  const double part = nanoseconds_between(times_[index], time) / nanoseconds_between(times_[index], times_[index + 1]);
  const double bend = bends_.empty() ? 0 : bends_[index] * part * (part - 1);
  return joules_[index] + joules_after(index) * part + bend;
}

double EnergyCurve::watts_after(std::size_t index) const {
  return joules_after(index) / nanoseconds_between(times_[index], times_[index + 1]) * 1e9;
}

}  // namespace otfmill::analysis
