#pragma once

#include <map>

#include "analysis/waits/choice.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {

struct TimesByPath {
  /// A path is the keys of its regions, outermost first.
  std::map<std::vector<std::uint64_t>, base::Int128> times;

  void merge(const TimesByPath& other, const scan::Renumbering& /*theirs*/) {
    for (const auto& [path, time] : other.times) times[path] += time;
  }
  static auto fields(auto& it) { return std::tie(it.times); }
};

/// A second pass, which finds the call paths that the chosen waits lie in.
class WaitPaths final : public scan::Merging<TimesByPath> {
 public:
  WaitPaths(const scan::Scanner& scanner, const match::Waits& waits, WaitChoice choice);

  void prepare() override { waits_.send_to_readers(crew_); }

 private:
  void add(const scan::Piece& piece, TimesByPath& by_path) const override;

  const trace::Regions& regions_;
  scan::Crew& crew_;
  WaitChoice choice_;
  scan::Spools<match::Wait> waits_;
};

}  // namespace otfmill::analysis
