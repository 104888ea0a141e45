#pragma once

// Enters and Leaves that nest plainly become calls in three steps. `pair` and `complete` need only the piece, so a
// location's pieces take them side by side. `settle` needs the call stack that the earlier pieces left, and costs next
// to nothing. Pieces that do not nest plainly go to `replay_calls`.

#include <cstdint>
#include <vector>

#include "scan/call_stack.hpp"
#include "scan/piece.hpp"
#include "scan/piece_decoder.hpp"
#include "trace/regions.hpp"

namespace otfmill::scan {

/// Not thread-safe: use one per thread.
class CallPairing {
 public:
  explicit CallPairing(const trace::Regions& regions) : regions_(regions) {}

  /// Fills `piece.calls`, with depths that count from the piece's start. A Leave whose Enter is in an earlier piece
  /// gets a row that `settle` completes.
  void pair(Piece& piece);
  /// The same, much faster, but the calls that lie wholly inside the piece may get no rows. Without `SelfTimes` the
  /// other calls' `self` is wrong, here and in later pieces.
  template <bool SelfTimes>
  void pair_outer(Piece& piece);

  /// Whether every Leave ends the innermost call, and names it.
  [[nodiscard]] bool nests_in(const CallStack& stack, const Piece& piece) const;
  /// Completes the calls that began in earlier pieces, and moves `stack` on to the piece's end.
  void settle(Piece& piece, CallStack& stack);
  /// Gives the other calls their depths and positions.
  void complete(Piece& piece) const;

  /// The number of Leaves that end calls of earlier pieces, and of calls that stay open. Known after `pair`.
  [[nodiscard]] std::size_t outer_leaves() const { return outer_rows_.size(); }
  [[nodiscard]] std::size_t left_open() const { return open_; }

 private:
  void match_leaves(Piece& piece);
  void fill_rows(Piece& piece);

  const trace::Regions& regions_;
  Buffer<CallRef> stack_;         ///< The Enters that are open, from element 1. Element 0 is their caller.
  Buffer<std::uint32_t> leaves_;  ///< For each row, its index in the piece.
  /// At each depth, the summed durations of the calls that the open call above has finished.
  Buffer<std::int64_t> finished_at_depth_;
  std::vector<std::uint32_t> outer_rows_;
  std::size_t open_ = 0;
  std::size_t deepest_ = 0;
  std::size_t depth_before_ = 0;
  std::size_t rows_ = 0;
  bool names_match_ = true;
};

/// Empties the stack into rows of calls that never end, which are taken to run until the last event.
void end_open_calls(CallStack& stack, const AnomalyCounter& anomalies);

}  // namespace otfmill::scan
