#include "view/call_tree.hpp"

#include <algorithm>

namespace otfmill::view {

std::uint32_t CallTree::node_of(std::uint32_t parent, std::uint32_t name) {
  const std::uint32_t node = nodes_.number_of({parent, name});
  if (node == sums_.size()) sums_.emplace_back();
  return node;
}

// Backwards through the Leaves, each call comes after its caller, unless that is still open at the piece's end.
void CallTree::add(const scan::Piece& piece, const trace::Regions& regions, trace::Window window) {
  struct Caller {
    std::uint32_t node = root;
    std::uint64_t event = 0;
  };
  const scan::Calls& calls = piece.calls;
  if (calls.size() == 0) return;
  std::vector<Caller> by_depth(1);
  for (const scan::OpenCall& open : piece.open_after) {
    const bool counts = open.event != 0 && open.start <= window.to;
    by_depth.push_back({counts ? node_of(by_depth.back().node, regions[open.region].name) : root, open.event});
  }
  for (std::size_t row = calls.size(); row-- > 0;) {
    if (!window.overlaps(calls.start[row], calls.end[row])) continue;
    const auto depth = static_cast<std::size_t>(calls.depth[row]);
    if (depth >= by_depth.size()) by_depth.resize(depth + 1);
    // The true caller may have been lost to damage.
    const Caller caller = by_depth[depth - 1].event < calls.event[row] ? by_depth[depth - 1] : Caller{};
    const std::uint32_t node = node_of(caller.node, regions[calls.region[row]].name);
    by_depth[depth] = {node, calls.event[row]};
    ++sums_[node].calls;
    sums_[node].inclusive_ns += std::min(calls.end[row], window.to) - std::max(calls.start[row], window.from);
  }
}

void CallTree::add(const CallTree& other) {
  std::vector<std::uint32_t> own(other.size());
  for (std::size_t node = 0; node < other.size(); ++node) {
    own[node] = node_of(other.parent(node) == root ? root : own[other.parent(node)], other.name(node));
    sums_[own[node]].calls += other.sums(node).calls;
    sums_[own[node]].inclusive_ns += other.sums(node).inclusive_ns;
  }
}

std::vector<std::int64_t> CallTree::self_ns() const {
  std::vector<std::int64_t> self(size());
  for (std::size_t node = 0; node < size(); ++node) {
    self[node] = sums_[node].inclusive_ns;
    if (parent(node) != root) self[parent(node)] -= sums_[node].inclusive_ns;
  }
  return self;
}

std::vector<Paradigm> paradigms_by_name(const trace::Regions& regions) {
  std::size_t region = regions.size();
  std::vector<Paradigm> paradigms(regions.names()->size());
  while (region-- > 0) paradigms[regions[region].name] = regions[region].paradigm;
  return paradigms;
}

}  // namespace otfmill::view
