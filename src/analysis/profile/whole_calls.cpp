#include "analysis/profile/whole_calls.hpp"

#include <algorithm>

namespace otfmill::analysis {

void WholeCalls::begin_using(std::uint32_t slot) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  used_.push_back(slot);
}

void WholeCalls::sum(const scan::Piece& piece) {
  const scan::Calls& calls = piece.calls;
  callers_.resize(std::max(callers_.size(), piece.open_after.size() + calls.size() + 1));
  std::uint32_t depth = 0;
  for (const scan::OpenCall& call : piece.open_after) meet(slot_of(call.region), ++depth);
  for (std::size_t row = calls.size(); row-- > 0;) {
    const std::uint32_t slot = slot_of(calls.region[row]);
    const std::uint64_t outermost = meet(slot, calls.depth[row]);
    CallSums& sums = slots_[slot].sums;
    ++sums.calls;
    sums.inclusive += outermost * (static_cast<std::uint64_t>(calls.end[row]) - calls.start[row]);
    sums.self += calls.self[row];
  }

  nodes_.clear();
  rows_.clear();
  for (const std::uint32_t slot : used_) {
    if (slot > 0 && slots_[slot].sums.calls > 0) {
      rows_.add({0, static_cast<std::uint32_t>(nodes_.size())}, slots_[slot].sums, no_counts_);
      nodes_.push_back({no_node, slot - 1});
    }
    slots_[slot] = {};
  }
  used_.clear();
}

}  // namespace otfmill::analysis
