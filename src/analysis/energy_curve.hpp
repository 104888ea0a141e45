#pragma once

// One sensor's samples as energy over time.

#include <cstdint>
#include <vector>

#include "analysis/sensor_kinds.hpp"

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
  /// The mean power from sample `index` to the next.
  [[nodiscard]] double watts_after(std::size_t index) const;

 private:
  std::vector<std::int64_t> times_;
  std::vector<double> joules_;
};

}  // namespace otfmill::analysis
