#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "scan/owners.hpp"
#include "trace/regions.hpp"

namespace otfmill::analysis {

/// Sums the time that each region owns. Emptying it takes time only for the regions that have any.
class RegionTimes {
 public:
  /// Call it before each piece, which may have brought new regions.
  void make_room(const trace::Regions& regions) {
    times_.resize(regions.size() + 1);
    used_.resize(times_.size() + 1);
  }

  void add_until(scan::Stretches& stretches, std::int64_t until) {
    std::int64_t* const times = times_.data();
    std::uint32_t* next_used = used_.data() + used_count_;
    // It has no branch on whether a region is new, which could not be predicted.
    stretches.take_until(until, [&](const scan::Switch& owner, std::int64_t time) {
      const std::uint32_t slot = owner.region + 1;
      *next_used = slot;
      next_used += static_cast<int>(times[slot] == 0) & static_cast<int>(time != 0);
      times[slot] += time;
    });
    used_count_ = static_cast<std::size_t>(next_used - used_.data());
  }

  /// Calls `visit(region, nanoseconds)` for those with any, and forgets them. `Owners::no_region` comes first, and then
  /// the others in order.
  template <class Visit>
  void drain(Visit visit) {
    const auto used = std::span(used_).first(std::exchange(used_count_, 0));
    // Unless only a few slots are in use, going through all is quicker than sorting those.
    constexpr std::size_t sparse = 16;
    if (used.size() < times_.size() / sparse) {
      std::ranges::sort(used);
    } else {
      std::uint32_t* next_used = used_.data();
      for (std::uint32_t slot = 0; slot < times_.size(); next_used += times_[slot++] != 0 ? 1 : 0) *next_used = slot;
    }
    for (const std::uint32_t slot : used) visit(slot - 1, std::exchange(times_[slot], 0));
  }

 private:
  std::vector<std::int64_t> times_;  ///< By slot: a region plus 1, so that `Owners::no_region` has the first.
  std::vector<std::uint32_t> used_;
  std::size_t used_count_ = 0;
};

}  // namespace otfmill::analysis
