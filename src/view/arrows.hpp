#pragma once

// Messages of both kinds, as the views draw them.

#include <cstdint>
#include <optional>
#include <vector>

#include "match/active_messages.hpp"
#include "match/matcher.hpp"

namespace otfmill::view {

struct ArrowEnd {
  std::uint32_t location = 0;  ///< In `Locations`.
  std::int64_t time_ns = 0;
  /// The call that sends, receives or handles the message; `no_index` if there is none.
  std::uint32_t region = match::no_index;
  std::int64_t call_start_ns = 0;
};

struct Arrow {
  ArrowEnd from;
  ArrowEnd to;
  std::uint64_t bytes = 0;
  /// An active message has none.
  std::optional<std::uint32_t> tag{};
};

/// What a view shows of the calls on the selected locations.
struct CallFilter {
  const trace::Filter& filter;
  std::int64_t min_duration_ns = 0;

  [[nodiscard]] bool keeps(std::uint32_t region, std::int64_t start, std::int64_t end) const {
    const bool long_enough = min_duration_ns == 0 || end - start >= min_duration_ns;
    return long_enough && filter.window.overlaps(start, end) && filter.regions.keeps(region);
  }
};

/// Adds the matchers of both kinds of message to a scanner.
class Arrows {
 public:
  explicit Arrows(scan::Scanner& scanner);

  /// After the pass: one for each message of which both ends are shown.
  [[nodiscard]] std::vector<Arrow> between(const CallFilter& shown, base::Notes& oddities) const;
  /// The same for those that are under way in the window, wherever their ends are. It stops at `most` + 1.
  [[nodiscard]] std::vector<Arrow> under_way(trace::Filter filter, std::size_t most = SIZE_MAX) const;

 private:
  std::vector<Arrow> find(const CallFilter& shown, trace::Window flight, std::size_t most, base::Notes& oddities) const;

  const trace::Regions& regions_;
  const match::Matcher& mpi_;
  const match::ActiveMatcher* active_;
};

}  // namespace otfmill::view
