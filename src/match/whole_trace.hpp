#pragma once

#include "otfmill/options.hpp"
#include "scan/plan.hpp"

namespace otfmill::match {

/// The plan of a scan that matches events across locations: all times, and all locations but the sensors.
inline scan::ScanPlan plan_whole_trace(const trace::Archive& archive, const ReadOptions& options) {
  trace::Filter filter(archive);
  for (const trace::Location& location : archive.locations()) {
    if (location.type == LocationType::metric) filter.locations[location.index] = 0;
  }
  return scan::plan_scan(archive, std::move(filter), options.threads);
}

}  // namespace otfmill::match
