#include "view/long_frames.hpp"

#include <algorithm>

namespace otfmill::view {

void LongFrames::add(const scan::Piece& piece) {
  const scan::Owners& owners = piece.owners;
  if (owners.frames.empty()) return;
  const auto inherited = static_cast<std::uint32_t>(std::min<std::size_t>(owners.inherited, stack_.size()));
  for (std::uint32_t frame = 1; frame <= inherited; ++frame) {
    places_[{piece.chunk, frame}] = stack_[frame - 1];
    times_[stack_[frame - 1]].to = owners.frames[frame].end;
  }
  stack_.clear();
  for (auto frame = static_cast<std::uint32_t>(owners.frames.size() - 1); frame != scan::Owners::outside;
       frame = owners.frames[frame].parent) {
    const auto [place, is_new] = places_.try_emplace({piece.chunk, frame}, times_.size());
    if (is_new) times_.push_back({owners.frames[frame].begin, owners.frames[frame].end});
    stack_.push_back(place->second);
  }
  std::reverse(stack_.begin(), stack_.end());
}

trace::Window LongFrames::time_of(const scan::Piece& piece, std::uint32_t frame) const {
  const scan::Frame& part = piece.owners.frames[frame];
  if (frame <= piece.owners.inherited || part.end >= piece.owners.frames[scan::Owners::outside].end) {
    if (const auto place = places_.find({piece.chunk, frame}); place != places_.end()) return times_[place->second];
  }
  return {part.begin, part.end};
}

}  // namespace otfmill::view
