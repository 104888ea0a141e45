#include "analysis/call_tree.hpp"

#include <algorithm>

namespace otfmill::analysis {
namespace {

constexpr std::size_t searches_ahead = 16;

}  // namespace

std::span<const std::uint32_t> CallTree::place(std::span<const scan::Frame> frames, const KeptNames& names) {
  path_by_frame_.resize(frames.size() + searches_ahead);
  node_by_frame_.resize(frames.size());
  Path* const paths = path_by_frame_.data();
  std::uint32_t* const nodes = node_by_frame_.data();
  paths[0].hash = root_hash;
  for (std::size_t index = 1; index < frames.size(); ++index) {
    const std::uint32_t name = names[frames[index].region];
    const std::uint32_t above = paths[frames[index].parent].hash;
    paths[index].hash = name == KeptNames::dropped ? above : hash_below(above, name);
    paths[index].name = name;
  }
  std::fill_n(paths + frames.size(), searches_ahead, Path{});

  nodes[0] = no_node;
  for (std::size_t index = 1; index < frames.size(); ++index) {
    nodes_.prefetch(paths[index + searches_ahead].hash);
    const auto [hash, name] = paths[index];
    const std::uint32_t parent = nodes[frames[index].parent];
    nodes[index] = name == KeptNames::dropped ? parent : nodes_.number_of({parent, name}, hash);
  }
  return node_by_frame_;
}

void CallTree::adopt(const CallTree& other, const scan::Renumbering& theirs, std::vector<std::uint32_t>& ours) {
  for (std::size_t node = ours.size(); node < other.size(); ++node) {
    nodes_.prefetch(other.nodes_.hash_at(std::min(node + searches_ahead, other.size() - 1)));
    const std::uint32_t above = other.parent(node);
    ours.push_back(child(above == no_node ? no_node : ours[above], theirs.name(other.name(node))));
  }
}

}  // namespace otfmill::analysis
