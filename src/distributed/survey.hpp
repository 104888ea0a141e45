#pragma once

// Where a location is split, a rank cannot number its events or give calls their depths without knowing what came
// before. So each rank that hands a location over first surveys its own part of it, and the leader joins the
// surveys.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "distributed/shares.hpp"
#include "distributed/team.hpp"

namespace otfmill::distributed {

/// All that a run of chunks does to a location's call stack. Those of two runs join into that of both.
struct Survey {
  /// A Leave whose Enter is earlier, or an Enter whose Leave is later.
  struct LooseEnd {
    std::uint64_t event;
    std::int64_t time;
    std::int64_t in_calls;  ///< The time in the whole calls since the loose end before.
    std::uint32_t region;
    bool enters;
  };

  /// No damage, rightly numbered chunks, and calls that nest plainly. If not, the rest means nothing.
  bool sound = true;
  std::uint64_t first_event = 0;
  std::uint64_t next_event = 0;
  std::optional<std::uint64_t> last_ticks{};
  std::int64_t last_time = 0;
  /// The Leaves come first.
  std::vector<LooseEnd> ends{};
  std::int64_t in_calls = 0;  ///< Since the last of those.

  /// Nothing yet, with this event to come.
  static Survey before(std::uint64_t event) { return {.first_event = event, .next_event = event}; }
  void add(LooseEnd end, const trace::Regions& regions);
  void append(const Survey& later, const trace::Regions& regions);

  static auto fields(auto& it) {
    return std::tie(it.sound, it.first_event, it.next_event, it.last_ticks, it.last_time, it.ends, it.in_calls);
  }
};

/// Of the share's last part. Only plain calls can hand over who owns the time.
Survey survey_last_part(const trace::Archive& archive, const Share& share, unsigned threads, bool with_owners,
                        const Team::ProgressCallback& progress);

/// Gives the shares their handovers, as far as the surveys of those before them are sound.
void hand_over(std::span<Share> shares, std::span<const Survey> surveys, const trace::Regions& regions);

}  // namespace otfmill::distributed
