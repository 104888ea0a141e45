#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace otfmill::base {

/// Sums by a small number, such as a region's index. Emptying it takes time only for the sums that are in use.
template <class Sum>
class DenseSums {
 public:
  /// It has no branch on whether the index is new, which could not be predicted.
  Sum& operator[](std::uint32_t index) {
    if (index >= entries_.size()) [[unlikely]] {
      entries_.resize(2 * std::size_t{index} + 1);
      used_.resize(entries_.size() + 1);
    }
    Entry& entry = entries_[index];
    used_[count_] = index;
    count_ += std::exchange(entry.is_new, 0);
    return entry.sum;
  }

  /// Calls `visit(index, sum)` for those in use, and forgets them.
  template <class Visit>
  void drain(Visit visit) {
    for (const std::uint32_t index : std::span(used_).first(std::exchange(count_, 0)))
      visit(index, std::exchange(entries_[index], {}).sum);
  }

 private:
  struct Entry {
    Sum sum{};
    std::uint32_t is_new = 1;
  };

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> used_;
  std::size_t count_ = 0;
};

}  // namespace otfmill::base
