#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "scan/piece.hpp"

namespace otfmill::scan {

/// Finds the row of `Piece::calls` that begins with a given Enter. Not thread-safe: use one per thread.
class CallIndex {
 public:
  /// For a call that ends in a later piece.
  static constexpr std::uint32_t no_row = UINT32_MAX;

  /// The piece must outlive the calls of `row_of`.
  void build(const Piece& piece) {
    piece_ = &piece;
    outer_.clear();
    // What earlier pieces have left is not cleared: `row_of` checks what it finds.
    by_enter_.resize(std::max(by_enter_.size(), piece.size()));
    const std::uint64_t first = piece.first_event;
    for (std::uint32_t row = 0; const std::uint64_t enter : piece.calls.event) {
      if (enter >= first) [[likely]]
        by_enter_[enter - first] = row++;
      else
        outer_.emplace_back(enter, row++);
    }
    std::ranges::sort(outer_);
  }

  [[nodiscard]] std::uint32_t row_of(std::uint64_t enter) const {
    if (enter >= piece_->first_event) {
      const std::uint32_t row = by_enter_[enter - piece_->first_event];
      return row < piece_->calls.size() && piece_->calls.event[row] == enter ? row : no_row;
    }
    const auto found = std::ranges::lower_bound(outer_, std::pair(enter, 0U));
    return found != outer_.end() && found->first == enter ? found->second : no_row;
  }

  /// The Enters and rows of the calls that began in earlier pieces.
  [[nodiscard]] const std::vector<std::pair<std::uint64_t, std::uint32_t>>& outer() const { return outer_; }

 private:
  const Piece* piece_ = nullptr;
  std::vector<std::uint32_t> by_enter_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> outer_;
};

}  // namespace otfmill::scan
