#pragma once

// Where the energy went: name, sensor, host, location, calls, seconds, joules, watts, low_joules, high_joules.
// Each sensor has a row named "(idle)" for what no call used, so that its rows add up to its total.

#include <string>
#include <vector>

#include "analysis/declaration.hpp"
#include "otfmill/energy.hpp"

namespace otfmill::analysis {

constexpr std::string_view nested_zones_note =
    "One powercap zone may contain another, as psys does the packages: check before adding them up.";

/// The notes say which threads each sensor covers. A trace without sensors gives no rows, and a note.
Start start_energy(const EnergyOptions& options);

/// A row for each sensor that `energy` uses.
Start start_energy_sensors(const EnergyOptions& options);

}  // namespace otfmill::analysis
