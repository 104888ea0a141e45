#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "scan/plan.hpp"

namespace otfmill::analysis {

/// What one location recorded of one member of one metric.
struct Series {
  const trace::Location* recorder = nullptr;
  MetricId metric;
  std::uint32_t member = 0;  ///< In `MetricMembers`.
  std::vector<Reading> readings{};
  std::uint64_t changes = 0;  ///< The readings that differ from the one before, or from 0.
};

struct SensorReadings {
  /// In the order of the locations.
  std::vector<Series> series;
  trace::Findings findings;
};

/// All the plan's samples of the members that `wanted` keeps.
SensorReadings read_series(const scan::ScanPlan& plan, const trace::Choice& wanted,
                           const std::function<void(const Progress&)>& progress);

}  // namespace otfmill::analysis
