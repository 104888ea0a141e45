#pragma once

#include <functional>

#include "analysis/profile_sums.hpp"
#include "trace/scan.hpp"

namespace otfmill::analysis {

/// Whether other processes read further locations of the same profile.
enum class Planned : std::uint8_t { everything, a_share };

/// Adds the plan's calls to `sums`, finishing each group that no other plan can add to.
trace::ScanReport scan_profile(trace::ScanPlan plan, Planned planned, ProfileSums& sums,
                               const std::function<void(const Progress&)>& progress);

}  // namespace otfmill::analysis
