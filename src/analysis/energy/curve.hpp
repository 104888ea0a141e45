#pragma once

// One sensor's samples as energy over time.

#include <cstdint>
#include <vector>

#include "analysis/energy/sensor_kinds.hpp"

namespace otfmill::analysis {

struct Reading {
  std::int64_t time;  ///< In nanoseconds.
  double value;       ///< As sampled, unscaled.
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

  /// How often a counter passed its highest value, and how often it fell for no reason that is known.
  [[nodiscard]] std::uint64_t wraps() const { return wraps_; }
  [[nodiscard]] std::uint64_t restarts() const { return restarts_; }

 private:
  void to_increases(std::vector<Reading>& readings, std::optional<double> wrap);

  std::vector<std::int64_t> times_;
  std::vector<double> joules_;
  /// Only where the power changes linearly between samples: half of that change times the interval, in joules.
  std::vector<double> bends_;
  std::uint64_t wraps_ = 0;
  std::uint64_t restarts_ = 0;
};

/// Right for any two times, however far apart.
inline double nanoseconds_between(std::int64_t earlier, std::int64_t later) {
  return static_cast<double>(static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier));
}

}  // namespace otfmill::analysis
