#pragma once

#include "analysis/call_tree.hpp"
#include "base/wide_sum.hpp"
#include "view/report/excerpts.hpp"

namespace otfmill::view {

struct FlameSums {
  base::Int128 inclusive = 0;
  std::uint64_t calls = 0;

  void operator+=(const FlameSums& more) { *this = {inclusive + more.inclusive, calls + more.calls}; }
};

/// The call tree of all threads together. Unlike in a profile, a region that is not selected gives its time to its
/// caller.
class Flame final : public scan::Merging<analysis::SumsByPath<FlameSums>> {
 public:
  explicit Flame(scan::Scanner& scanner);

  /// `node`, `parent`, `name`, `paradigm`, `calls`, `inclusive_ns` and `self_ns` of the widest nodes, callers first.
  /// Node 0 is the root, and has no row.
  [[nodiscard]] Excerpt widest_paths(std::size_t most_nodes) const;

 private:
  void add(const scan::Piece& piece, analysis::SumsByPath<FlameSums>& paths) const override;

  const scan::Scanner& scanner_;
  const analysis::KeptNames& names_;
};

}  // namespace otfmill::view
