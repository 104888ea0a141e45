#include "analysis/energy/curve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/energy/counter.hpp"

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

bool has_failed(Reading reading) { return !std::isfinite(reading.value); }

/// A power that is negative, or dwarfs the usual one, is a code for failure.
void mark_absurd_powers(std::vector<Reading>& readings) {
  constexpr double absurd = 1e5;
  std::vector<double> powers;
  for (const Reading reading : readings) {
    if (reading.value > 0 && !has_failed(reading)) powers.push_back(reading.value);
  }
  if (2 * powers.size() <= readings.size()) return;
  const auto middle = powers.begin() + static_cast<std::ptrdiff_t>((powers.size() - 1) / 2);
  std::nth_element(powers.begin(), middle, powers.end());
  for (Reading& reading : readings) {
    if (reading.value < 0 || reading.value > absurd * *middle) reading.value = NAN;
  }
}

}  // namespace

EnergyCurve::EnergyCurve(const SensorType& type, std::vector<Reading> readings) {
  const auto earlier = [](Reading a, Reading b) { return a.time < b.time; };
  if (!std::is_sorted(readings.begin(), readings.end(), earlier))
    std::stable_sort(readings.begin(), readings.end(), earlier);
  if (is_power(type.kind)) mark_absurd_powers(readings);
  faults_.failed_readings = std::count_if(readings.begin(), readings.end(), has_failed);
  if (faults_.failed_readings == readings.size()) return;
  if (type.kind == SensorKind::counter) {
    // The next reading makes up for a failed one, so nothing is lost.
    std::erase_if(readings, has_failed);
    to_increases(type, readings, faults_);
  }
  add_intervals(type, readings);
}

// A gauge is interpolated across a failed reading. For the other kinds its interval gets the power of the one before.
// The curve starts and ends with sound readings.
void EnergyCurve::add_intervals(const SensorType& type, const std::vector<Reading>& readings) {
  const bool gauge = type.kind == SensorKind::power;
  times_.reserve(readings.size());
  joules_.reserve(readings.size());
  times_.push_back(readings[0].time);
  joules_.push_back(0);
  std::vector<std::size_t> guessed;
  std::size_t sound_samples = 1;
  // Summed before it is scaled, so that a counter's whole units stay exact.
  double used = 0;
  for (std::size_t previous = 0, i = 1; i < readings.size(); ++i) {
    if (gauge && has_failed(readings[i])) continue;
    const Reading before = readings[std::exchange(previous, i)];
    const Reading after = readings[i];
    const double seconds = nanoseconds_between(before.time, after.time) * 1e-9;
    const double increase = used_between(type.kind, before, after);
    const bool sound = std::isfinite(increase);
    if (times_.size() == 1 && (!sound || seconds == 0)) {
      times_[0] = after.time;
      used += sound ? increase : 0;
      continue;
    }
    used += sound ? increase : watts_after(times_.size() - 2) * seconds / type.scale;
    if (seconds > 0) {
      times_.push_back(after.time);
      joules_.emplace_back();
      if (gauge) bends_.push_back((after.value - before.value) / 2 * seconds * type.scale);
    }
    joules_.back() = used * type.scale;
    if (!sound || (gauge && has_failed(readings[i - 1]))) guessed.push_back(times_.size() - 2);
    if (sound) sound_samples = times_.size();
  }
  times_.resize(sound_samples);
  joules_.resize(sound_samples);
  std::erase_if(guessed, [&](std::size_t index) { return index + 1 >= sound_samples; });
  if (!guessed.empty()) doubt_intervals(guessed);
}

void EnergyCurve::doubt_intervals(const std::vector<std::size_t>& indices) {
  double highest_watts = 0;
  for (std::size_t index = 0; index + 1 < times_.size(); ++index)
    highest_watts = std::max(highest_watts, watts_after(index));
  for (const std::size_t index : indices) {
    const double most = power_leeway * highest_watts * nanoseconds_between(times_[index], times_[index + 1]) * 1e-9;
    faults_.doubts[times_[index + 1]] = {joules_after(index), most - joules_after(index)};
  }
}

Doubt EnergyCurve::doubt_after(std::size_t index) const {
  const auto found = faults_.doubts.find(times_[index + 1]);
  return found == faults_.doubts.end() ? Doubt{} : found->second;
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
