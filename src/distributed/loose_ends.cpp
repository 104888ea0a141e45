#include "distributed/loose_ends.hpp"

#include <algorithm>
#include <utility>

namespace otfmill::distributed {

void LooseEnds::append(const LooseEnds& later) {
  std::int64_t more_finished = later.finished;
  if (later.leaves > enters.size()) {
    leaves += later.leaves - enters.size();
    last_leave = later.last_leave;
    finished = 0;
    enters.clear();
  } else if (later.leaves > 0) {
    const std::size_t still_open = enters.size() - later.leaves;
    more_finished += later.last_leave - enters[still_open].start;
    enters.resize(still_open);
  }
  (enters.empty() ? finished : enters.back().children) += more_finished;
  enters.insert(enters.end(), later.enters.begin(), later.enters.end());
}

// Backwards, a count of the Leaves that still lack their Enters does the work of a stack.
LooseEnds loose_ends_of(const scan::Piece& piece, const trace::Regions& regions) {
  LooseEnds ends;
  std::int64_t leaves = 0;
  for (std::size_t event = piece.size(); event-- > 0;) {
    const std::int64_t step = piece.steps[event];  // NOLINT(bugprone-signed-char-misuse): it is a number.
    if (leaves > 0) {
      leaves -= step;
      if (leaves == 0) ends.finished += ends.last_leave - piece.times[event];
    } else if (step < 0) {
      leaves = 1;
      ends.last_leave = piece.times[event];
    } else if (step > 0) {
      ends.enters.push_back({piece.first_event + event, piece.times[event], std::exchange(ends.finished, 0),
                             regions[piece.regions[event]].id.value});
    }
  }
  ends.leaves = static_cast<std::uint64_t>(leaves);
  std::reverse(ends.enters.begin(), ends.enters.end());
  return ends;
}

}  // namespace otfmill::distributed
