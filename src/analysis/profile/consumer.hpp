#pragma once

#include <functional>

#include "analysis/profile/sums.hpp"
#include "scan/scan.hpp"

namespace otfmill::analysis {

/// Whether other processes read further locations of the same profile.
enum class Planned : std::uint8_t { everything, a_share };

/// Adds the plan's calls to `sums`, finishing each group that no other plan can add to.
scan::ScanReport scan_profile(scan::ScanPlan plan, Planned planned, ProfileSums& sums,
                              const std::function<void(const Progress&)>& progress);

}  // namespace otfmill::analysis
