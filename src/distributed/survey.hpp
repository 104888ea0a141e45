#pragma once

// Where a location is split, a rank cannot number its events or give calls their depths without knowing what came
// before. So each rank that hands a location over first surveys its own stretch of it, and the leader joins the
// surveys.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "distributed/loose_ends.hpp"
#include "distributed/shares.hpp"

namespace otfmill::distributed {

struct Survey {
  /// No damage, and chunk headers that number the events rightly. If not, the rest means nothing.
  bool sound = true;
  std::uint64_t first_event = 0;
  std::uint64_t next_event = 0;
  std::optional<std::uint64_t> last_ticks;
  std::int64_t last_time = 0;
  LooseEnds calls;

  /// Nothing yet, with this event to come.
  static Survey before(std::uint64_t event) { return {.first_event = event, .next_event = event}; }

  void append(const Survey& later);
};

template <>
struct Fields<Survey> {
  static auto of(auto& it) {
    return std::tie(it.sound, it.first_event, it.next_event, it.last_ticks, it.last_time, it.calls);
  }
};

/// Of the plan's last file.
Survey survey_last_file(const scan::ScanPlan& plan, const trace::Choice& visible_regions,
                        const Team::ProgressCallback& progress);

/// Gives the shares their handovers, from the surveys of those that hand over. A rank whose stretch is not sound
/// keeps the rest of the location, and so salvages it just as a single process would.
void hand_over(std::span<Share> shares, std::span<const Survey> surveys);

}  // namespace otfmill::distributed
