#include "view/slice_marks.hpp"

namespace otfmill::view {

void SliceMarker::mark(const scan::Piece& piece, const CallFilter& shown, std::vector<SliceMark>& marks) {
  const trace::Choice& regions = shown.filter.regions;
  for (const auto [time, frame, begins] : piece.owners.switches) {
    if (begins) {
      stack_.push_back({time, piece.owners.frames[frame].region, true});
      continue;
    }
    const SliceMark begun = stack_.back();
    for (const bool kept = shown.keeps(begun.region, begun.time, time); kept && released_ < stack_.size();
         ++released_) {
      if (regions.keeps(stack_[released_].region)) marks.push_back(stack_[released_]);
    }
    if (released_ == stack_.size()) {
      if (regions.keeps(begun.region)) marks.push_back({time, begun.region, false});
      --released_;
    }
    stack_.pop_back();
  }
}

}  // namespace otfmill::view
