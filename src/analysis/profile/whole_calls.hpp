#pragma once

#include <cstdint>
#include <vector>

#include "analysis/kept_names.hpp"
#include "analysis/profile/sums.hpp"
#include "scan/piece.hpp"

namespace otfmill::analysis {

/// Adds up, by name, the calls that end in a piece. It goes backwards, which meets each call after its callers and
/// leaves no branch to mispredict. Not thread-safe: use one per thread.
class WholeCalls {
 public:
  WholeCalls(const KeptNames& names, std::size_t counters) : names_(names), rows_(counters), no_counts_(rows_.width) {}

  /// Replaces the nodes and the rows. The piece has its stacks, and none of their Enters was lost.
  void sum(const scan::Piece& piece);

  [[nodiscard]] const std::vector<base::KeyIndex::Key>& nodes() const { return nodes_; }
  [[nodiscard]] const SumRows& rows() const { return rows_; }

 private:
  struct Slot {
    CallSums sums;
    std::uint32_t depth = 0;  ///< Of the name's outermost call that was met last; 0 if none was.
  };

  /// 0 is for the calls that are not kept.
  std::uint32_t slot_of(std::uint32_t region) {
    const std::uint32_t slot = names_[region] + 1;
    if (slot >= slots_.size() || slots_[slot].depth == 0) [[unlikely]]
      begin_using(slot);
    return slot;
  }

  /// Returns 1 if no caller has the same name, and else 0.
  std::uint32_t meet(std::uint32_t slot, std::uint32_t depth) {
    callers_[depth] = slot;
    const std::uint32_t known = slots_[slot].depth;
    const auto recursive =
        static_cast<std::uint32_t>(known < depth) & static_cast<std::uint32_t>(callers_[known] == slot);
    slots_[slot].depth = recursive != 0 ? known : depth;
    return 1 - recursive;
  }

  void begin_using(std::uint32_t slot);

  const KeptNames& names_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> used_;
  /// By depth: the slot of the call that was met there last. Depth 0 holds no slot.
  std::vector<std::uint32_t> callers_{UINT32_MAX};
  std::vector<base::KeyIndex::Key> nodes_;
  SumRows rows_;
  std::vector<double> no_counts_;
};

}  // namespace otfmill::analysis
