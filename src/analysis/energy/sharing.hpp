#pragma once

#include <vector>

#include "analysis/energy/ledger.hpp"
#include "analysis/energy/sensors.hpp"

namespace otfmill::analysis {

/// For each of the used sensors, who got how much of its energy.
std::vector<std::vector<EnergyShare>> share_energy(const trace::Archive& archive, const trace::Filter& filter,
                                                   const Sensors& sensors, const ReadOptions& read);

}  // namespace otfmill::analysis
