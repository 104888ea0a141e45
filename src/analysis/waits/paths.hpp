#pragma once

#include "analysis/call_tree.hpp"
#include "analysis/waits/choice.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {

using TimesByPath = SumsByPath<base::Int128>;

/// A second pass, which finds the call paths that the chosen waits lie in.
class WaitPaths final : public scan::Merging<TimesByPath> {
 public:
  WaitPaths(const scan::Scanner& scanner, const match::Waits& waits, WaitChoice choice);

  void prepare() override { waits_.send_to_readers(crew_); }

 private:
  void add(const scan::Piece& piece, TimesByPath& by_path) const override;

  scan::Crew& crew_;
  WaitChoice choice_;
  scan::Spools<match::Wait> waits_;
};

}  // namespace otfmill::analysis
