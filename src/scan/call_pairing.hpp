#pragma once

// Enters and Leaves become calls in two steps. `pair` needs only the piece, so a location's pieces take it side by
// side. `settle` needs the call stack that the earlier pieces left, and costs next to nothing.

#include <cstdint>
#include <vector>

#include "scan/piece.hpp"

namespace otfmill::scan {

/// How often something happened, and the time when it first did.
struct Occurrences {
  std::uint64_t count = 0;
  std::int64_t first = 0;

  void add(std::int64_t time) { first = count++ == 0 || time < first ? time : first; }
};

/// Not thread-safe: use one per thread.
class CallPairing {
 public:
  /// Fills `piece.calls`, with depths and positions that count from the piece's start. A Leave whose Enter is in an
  /// earlier piece gets a row that `settle` completes.
  void pair(Piece& piece);

  /// The same, much faster, but the calls that lie wholly inside the piece may get no rows. Without `SelfTimes` the
  /// other calls' `self` is wrong, here and in later pieces.
  template <bool SelfTimes>
  void pair_outer(Piece& piece);

  /// Completes the calls, given `piece.first_event`, and moves `stack` on to the piece's end.
  void settle(Piece& piece, std::vector<OpenCall>& stack);

  /// The number of Leaves that end calls of earlier pieces, and of calls that stay open. Known after `pair`.
  [[nodiscard]] std::size_t outer_leaves() const { return outer_rows_.size(); }
  [[nodiscard]] std::size_t left_open() const { return open_; }

  // Known after `settle`.
  [[nodiscard]] Occurrences mismatched_leaves() const { return mismatched_; }
  [[nodiscard]] Occurrences stray_leaves() const { return stray_; }

 private:
  void match_leaves(Piece& piece);
  void fill_rows(Piece& piece);
  bool settle_outer_row(Piece& piece, std::size_t row, std::vector<OpenCall>& stack);

  Buffer<std::uint32_t> stack_;   ///< The Enters that are open, as indices in the piece, from element 1.
  Buffer<std::uint32_t> enters_;  ///< For each row.
  /// At each depth, the summed durations of the calls that the open call above has finished.
  Buffer<std::int64_t> finished_at_depth_;
  std::vector<std::uint32_t> outer_rows_;
  std::size_t open_ = 0;
  std::size_t deepest_ = 0;
  Occurrences mismatched_;
  Occurrences stray_;
};

/// Empties the stack into rows of calls that never end, which are taken to run until `last_time`.
Occurrences end_open_calls(std::vector<OpenCall>& stack, std::int64_t last_time, Calls& calls);

}  // namespace otfmill::scan
