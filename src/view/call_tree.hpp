#pragma once

// Calls summed by their path of names. Unlike `analysis::profile` by path it keeps no processes apart and needs no scan
// of its own, which makes it several times cheaper.

#include <cstdint>
#include <vector>

#include "base/key_index.hpp"
#include "scan/piece.hpp"
#include "trace/filter.hpp"

namespace otfmill::view {

/// Nodes are numbered from 0, callers before their callees.
class CallTree {
 public:
  /// The parent of an outermost call.
  static constexpr std::uint32_t root = UINT32_MAX;

  struct Sums {
    std::int64_t calls = 0;
    std::int64_t inclusive_ns = 0;
  };

  /// Adds the parts of the piece's calls that are inside the window. The piece is of a scan with stacks.
  void add(const scan::Piece& piece, const trace::Regions& regions, trace::Window window);
  void add(const CallTree& other);

  [[nodiscard]] std::size_t size() const { return sums_.size(); }
  [[nodiscard]] std::uint32_t parent(std::size_t node) const { return nodes_[node].first; }
  /// A code of the regions' names.
  [[nodiscard]] std::uint32_t name(std::size_t node) const { return nodes_[node].second; }
  [[nodiscard]] const Sums& sums(std::size_t node) const { return sums_[node]; }
  /// By node.
  [[nodiscard]] std::vector<std::int64_t> self_ns() const;

 private:
  std::uint32_t node_of(std::uint32_t parent, std::uint32_t name);

  base::KeyIndex nodes_;
  std::vector<Sums> sums_;
};

/// By the code of a name: the paradigm of the first region that has it.
std::vector<Paradigm> paradigms_by_name(const trace::Regions& regions);

}  // namespace otfmill::view
