#pragma once

// One sensor's samples as energy over time.

#include <cstdint>
#include <map>
#include <vector>

#include "analysis/energy/sensor_kinds.hpp"

namespace otfmill::analysis {

struct Reading {
  std::int64_t time;  ///< In nanoseconds.
  double value;       ///< As sampled, unscaled.
};

/// Where energy has to be guessed, its upper bound assumes this many times the highest power that was measured.
constexpr double power_leeway = 4;

/// How far the true joules of an interval may lie below and above a guess.
struct Doubt {
  double below = 0;
  double above = 0;

  void operator+=(Doubt other) {
    below += other.below;
    above += other.above;
  }
};

struct SensorFaults {
  std::uint64_t failed_readings = 0;  ///< Not finite, or at odds with the readings on both sides.
  std::uint64_t wraps = 0;
  std::uint64_t restarts = 0;            ///< Falls of a counter that nothing explains.
  std::map<std::int64_t, Doubt> doubts;  ///< By the end of each interval whose energy is guessed.
};

class EnergyCurve {
 public:
  /// The readings may come in any order.
  EnergyCurve(const SensorType& type, std::vector<Reading> readings);

  /// Rising strictly. There may be none.
  [[nodiscard]] const std::vector<std::int64_t>& times() const { return times_; }
  /// The joules used since the first sample. Nothing is used before it, or after the last.
  [[nodiscard]] double joules_at(std::int64_t time) const;
  /// The same, for a time from sample `index` up to the next.
  [[nodiscard]] double joules_at(std::int64_t time, std::size_t index) const;
  /// From sample `index` to the next.
  [[nodiscard]] double joules_after(std::size_t index) const { return joules_[index + 1] - joules_[index]; }
  /// The mean power from sample `index` to the next.
  [[nodiscard]] double watts_after(std::size_t index) const;
  /// Zero unless the energy from sample `index` to the next is guessed.
  [[nodiscard]] Doubt doubt_after(std::size_t index) const;

  [[nodiscard]] const SensorFaults& faults() const { return faults_; }

 private:
  void add_intervals(const SensorType& type, const std::vector<Reading>& readings);
  void doubt_intervals(const std::vector<std::size_t>& indices);

  std::vector<std::int64_t> times_;
  std::vector<double> joules_;
  /// Only where the power changes linearly between samples: half of that change times the interval, in joules.
  std::vector<double> bends_;
  SensorFaults faults_;
};

/// Right for any two times, however far apart.
inline double nanoseconds_between(std::int64_t earlier, std::int64_t later) {
  return static_cast<double>(static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier));
}

}  // namespace otfmill::analysis
