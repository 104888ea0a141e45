#include "view/slice_marks.hpp"

#include <algorithm>
#include <utility>

namespace otfmill::view {
namespace {

/// None if the frame is moved by something else than its own Enter or Leave, such as a sample or a task switch.
std::vector<AttributeValue> attributes_at(const scan::Piece& piece, const scan::Frame& frame, bool begins) {
  std::vector<AttributeValue> found;
  const std::uint32_t event = begins ? frame.begin_event : frame.end_event;
  if (piece.attributes.empty() || event >= piece.size()) return found;
  if (piece.steps[event] != (begins ? 1 : -1) || piece.regions[event] != frame.region) return found;
  auto next = std::partition_point(piece.attributes.begin(), piece.attributes.end(),
                                   [&](const scan::EventAttribute& attribute) { return attribute.event < event; });
  for (; next != piece.attributes.end() && next->event == event; ++next) found.push_back(next->entry);
  return found;
}

}  // namespace

void SliceMarker::mark(const scan::Piece& piece, const CallFilter& shown, std::vector<SliceMark>& marks) {
  const trace::Choice& regions = shown.filter.regions;
  const scan::Owners& owners = piece.owners;
  std::uint32_t innermost = owners.inherited;
  for (const auto [time, frame, region] : owners.switches) {
    const bool begins = frame > innermost;
    const scan::Frame& before = owners.frames[std::exchange(innermost, frame)];
    if (begins) {
      stack_.push_back({time, region, true, attributes_at(piece, owners.frames[frame], true)});
      continue;
    }
    const SliceMark& begun = stack_.back();
    for (const bool kept = shown.keeps(begun.region, begun.time, time); kept && released_ < stack_.size();
         ++released_) {
      if (regions.keeps(stack_[released_].region)) marks.push_back(stack_[released_]);
    }
    if (released_ == stack_.size()) {
      if (regions.keeps(begun.region))
        marks.push_back({time, begun.region, false, attributes_at(piece, before, false)});
      --released_;
    }
    stack_.pop_back();
  }
}

}  // namespace otfmill::view
