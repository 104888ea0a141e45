#pragma once

#include <vector>

#include "scan/piece.hpp"
#include "scan/spools.hpp"

namespace otfmill::analysis {

/// Intervals of one location that do not overlap, such as its waits, as far as they concern one piece.
class Mask {
 public:
  /// `intervals` have a `start` and an `end`, and are ordered by the latter. It takes those for which `keeps` holds.
  template <class Interval, class Keeps>
  Mask(const scan::Spools<Interval>& intervals, const scan::Piece& piece, trace::Window window, Keeps keeps) {
    if (piece.owners.frames.empty()) return;
    const scan::Frame& whole = piece.owners.frames[scan::Owners::outside];
    for (const Interval& interval : intervals.around({piece.location->index, 0}, whole.begin, whole.end)) {
      if (keeps(interval)) parts_.push_back(window.within({interval.start, interval.end}));
    }
  }

  /// How much of this time the intervals cover. Ask in the order of time.
  std::int64_t covered(std::int64_t from, std::int64_t to) {
    std::int64_t sum = 0;
    for (; next_ < parts_.size() && parts_[next_].from < to; ++next_) {
      sum += parts_[next_].within({from, to}).length();
      if (parts_[next_].to > to) break;
    }
    return sum;
  }

 private:
  std::vector<trace::Window> parts_;
  std::size_t next_ = 0;
};

}  // namespace otfmill::analysis
