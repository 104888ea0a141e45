#include "view/export/slice_marks.hpp"

#include <algorithm>

namespace otfmill::view {

void SliceMarker::mark(const scan::Piece& piece, const CallFilter& shown, std::vector<SliceMark>& marks) {
  stack_ = piece.open_before;
  released_ = std::min(released_, stack_.size());
  for (std::size_t event = 0; event < piece.size(); ++event) {
    if (piece.steps[event] > 0) {
      stack_.push_back(
          {.event = piece.first_event + event, .start = piece.times[event], .region = piece.regions[event]});
    } else if (piece.steps[event] < 0 && !stack_.empty()) {
      leave(piece.times[event], shown, marks);
    }
  }
  if (piece.calls.unfinished != 0) {
    while (!stack_.empty()) leave(piece.calls.end.back(), shown, marks);
  }
  stack_ = std::vector<scan::OpenCall>();
}

void SliceMarker::leave(std::int64_t time, const CallFilter& shown, std::vector<SliceMark>& marks) {
  const auto has_enter = [](const scan::OpenCall& call) { return call.event != 0; };
  const scan::OpenCall call = stack_.back();
  if (has_enter(call) && shown.keeps(call.region, call.start, time)) {
    for (; released_ < stack_.size(); ++released_) {
      const scan::OpenCall& held = stack_[released_];
      if (has_enter(held)) marks.push_back({held.start, held.region, true});
    }
  }
  if (released_ == stack_.size()) {
    if (has_enter(call)) marks.push_back({time, call.region, false});
    --released_;
  }
  stack_.pop_back();
}

}  // namespace otfmill::view
