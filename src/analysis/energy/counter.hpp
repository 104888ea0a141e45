#pragma once

// Turns an energy counter's readings into increases, although counters wrap round, are reset, and are misread.

#include <vector>

#include "analysis/energy/curve.hpp"

namespace otfmill::analysis {

/// Drops the failed readings, and replaces each value but the first by the increase since the one before.
/// The readings are finite and in time order.
void to_increases(const SensorType& type, std::vector<Reading>& readings, SensorFaults& faults);

}  // namespace otfmill::analysis
