#include "analysis/waits/paths.hpp"

#include "analysis/mask.hpp"

namespace otfmill::analysis {

WaitPaths::WaitPaths(const scan::Scanner& scanner, const match::Waits& waits, WaitChoice choice)
    : Merging({{.window = scanner.filter().window, .owners = scan::OwnerDetail::switches}}),
      regions_(scanner.archive().regions()),
      crew_(scanner.crew()),
      choice_(choice),
      waits_(waits.by_location) {}

void WaitPaths::add(const scan::Piece& piece, TimesByPath& by_path) const {
  const auto& frames = piece.owners.frames;
  base::KeyIndex nodes;
  std::vector<std::uint32_t> node_of(frames.size(), match::no_index);
  for (std::size_t frame = 1; frame < frames.size(); ++frame)
    node_of[frame] = nodes.number_of({node_of[frames[frame].parent], frames[frame].region});
  std::vector<std::int64_t> times(nodes.size());
  Mask waits(waits_, piece, choice_.filter.window, choice_);
  piece.owners.each_stretch([&](std::int64_t from, std::int64_t to, std::uint32_t frame) {
    if (frame != scan::Owners::outside) times[node_of[frame]] += waits.covered(from, to);
  });
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    if (times[node] == 0) continue;
    std::vector<std::uint64_t> path;
    for (std::uint32_t step = node; step != match::no_index; step = nodes[step].first)
      path.push_back(regions_.key_of(nodes[step].second));
    std::ranges::reverse(path);
    by_path.times[path] += times[node];
  }
}

}  // namespace otfmill::analysis
