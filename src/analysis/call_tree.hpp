#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/kept_names.hpp"
#include "base/key_index.hpp"

namespace otfmill::analysis {

/// In place of the parent of an outermost call.
constexpr std::uint32_t no_node = UINT32_MAX;

/// Numbers call paths from 0. A caller has a smaller number than its callees.
class CallTree {
 public:
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::uint32_t parent(std::size_t node) const { return nodes_[node].first; }
  [[nodiscard]] std::uint32_t name(std::size_t node) const { return nodes_[node].second; }

  /// Adds the node if need be.
  std::uint32_t child(std::uint32_t parent, std::uint32_t name) {
    return nodes_.number_of({parent, name}, hash_below(parent == no_node ? root_hash : nodes_.hash_at(parent), name));
  }

  /// Gives each frame's node, in a list that is valid until the next call. A frame that `names` drops has that of its
  /// caller.
  std::span<const std::uint32_t> place(std::span<const scan::Frame> frames, const KeptNames& names);

  /// Adds the other tree's nodes to this one. `ours[n]` becomes our node for its node `n`; those that `ours` has
  /// already are skipped.
  void adopt(const CallTree& other, const scan::Renumbering& theirs, std::vector<std::uint32_t>& ours);

  static auto fields(auto& it) { return std::tie(it.nodes_); }

 private:
  /// A node is found by a hash of the names on its path. Unlike its parent's number, that is known without a search, so
  /// the searches in a large tree can wait for memory side by side.
  struct Path {
    std::uint32_t hash;
    std::uint32_t name;
  };
  static constexpr std::uint32_t root_hash = 1;
  static std::uint32_t hash_below(std::uint32_t hash, std::uint32_t name) {
    return base::KeyIndex::hash_of({hash, name});
  }

  base::KeyIndex nodes_;
  format::Buffer<Path> path_by_frame_;
  format::Buffer<std::uint32_t> node_by_frame_;
};

/// A call tree with a `Sum` for each node, as a partial result of `scan::Merging`.
template <class Sum>
struct SumsByPath {
  void merge(SumsByPath&& other, const scan::Renumbering& theirs) {
    if (sums.empty() && theirs.names.empty()) return static_cast<void>(*this = std::move(other));
    std::vector<std::uint32_t> ours;
    tree.adopt(other.tree, theirs, ours);
    sums.resize(tree.size());
    for (std::size_t node = 0; node < other.sums.size(); ++node) sums[ours[node]] += other.sums[node];
  }
  static auto fields(auto& it) { return std::tie(it.tree, it.sums); }

  CallTree tree;
  std::vector<Sum> sums;
};

}  // namespace otfmill::analysis
