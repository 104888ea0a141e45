#pragma once

// Where the energy went: name, sensor, host, location, calls, seconds, joules, watts, low_joules, high_joules.
// Each sensor has a row named "(idle)" for what no call used, so that its rows add up to its total.

#include <string>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "analysis/result.hpp"
#include "otfmill/energy.hpp"
#include "otfmill/options.hpp"

namespace otfmill::analysis {

/// The notes say which threads each sensor covers. A trace without sensors gives no rows, and a note.
Result energy(const trace::Archive& archive, const EnergyOptions& options, const ReadOptions& read);

/// A row for each sensor that `energy` uses.
Result energy_sensors(const trace::Archive& archive, const EnergyOptions& options, const ReadOptions& read);

}  // namespace otfmill::analysis
