#include "analysis/waits/paths.hpp"

namespace otfmill::analysis {

WaitPaths::WaitPaths(const scan::Scanner& scanner, const match::Waits& waits, WaitChoice choice)
    : Merging({{.window = scanner.filter().window, .owners = scan::OwnerDetail::switches}}),
      crew_(scanner.crew()),
      choice_(choice),
      waits_(waits.by_location) {}

void WaitPaths::add(const scan::Piece& piece, TimesByPath& by_path) const {
  const auto& frames = piece.owners.frames;
  if (frames.empty()) return;
  // Few frames wait, so only those and their callers get a node.
  std::vector<std::uint32_t> node_by_frame(frames.size(), no_node);
  std::vector<std::uint32_t> unplaced;
  const auto add_time = [&](const scan::Switch& owner, std::int64_t time) {
    if (time == 0 || owner.frame == scan::Owners::outside) return;
    for (std::uint32_t frame = owner.frame; frame != scan::Owners::outside && node_by_frame[frame] == no_node;
         frame = frames[frame].parent)
      unplaced.push_back(frame);
    for (; !unplaced.empty(); unplaced.pop_back()) {
      const scan::Frame& frame = frames[unplaced.back()];
      node_by_frame[unplaced.back()] =
          by_path.tree.child(node_by_frame[frame.parent], choice_.filter.name_of(frame.region));
    }
    by_path.sums.resize(by_path.tree.size());
    by_path.sums[node_by_frame[owner.frame]] += time;
  };
  scan::Stretches stretches(piece.owners);
  for (const match::Wait& wait : waits_.around({piece.location->index, 0}, frames[0].begin, frames[0].end)) {
    if (!choice_(wait)) continue;
    stretches.skip_until(std::max(wait.start, choice_.filter.window.from));
    stretches.take_until(std::min(wait.end, choice_.filter.window.to), add_time);
  }
}

}  // namespace otfmill::analysis
