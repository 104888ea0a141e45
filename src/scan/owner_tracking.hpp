#pragma once

// Fills `Piece::owners`.

#include <cstdint>
#include <optional>
#include <vector>

#include "scan/call_stack.hpp"
#include "scan/needs.hpp"
#include "scan/piece.hpp"
#include "trace/archive.hpp"

namespace otfmill::scan {

/// What owns one location's time between two pieces.
struct OwnerStack {
  /// A measured call, or the thread outside any.
  struct Level {
    /// The number of `regions` up to and with the call's own.
    std::size_t depth = 0;
    /// The latest sample that was taken right in this call, and how much more time it may own.
    std::uint32_t sample = trace::CallingContexts::none;
    std::int64_t sample_left = 0;
  };

  /// The frames, outermost first.
  std::vector<std::uint32_t> regions;
  /// The thread and each open call. Empty while `regions` are just those of the open calls.
  std::vector<Level> levels;
  /// The latest time so far.
  std::optional<std::int64_t> now;
  /// A flush that has begun, and has yet to own its time, lasts until then.
  std::optional<std::int64_t> flush_end;
};

/// Whether the piece's owners are just its calls and flushes, so that `own_by_calls` will do.
bool is_owned_by_calls(const OwnerStack& before, const Piece& piece);

/// `OwnerStack::flush_end` after such a piece.
std::optional<std::int64_t> flush_left_open(const trace::Archive& archive, const OwnerStack& before,
                                            const Piece& piece);

/// `before` is the stack at the piece's start. It needs nothing else, so a location's pieces take it side by side.
/// With `ends`, the calls that are still open after the last event end there.
void own_by_calls(const trace::Archive& archive, const OwnerStack& before, OwnerDetail detail, bool ends, Piece& piece);

/// For any piece, one event at a time. It takes `stack` on to the piece's end. `open_calls` is the number of calls
/// that were open before the piece, with those whose Enters were lost.
void own_by_replay(const trace::Archive& archive, OwnerStack& stack, std::size_t open_calls, bool ends, Piece& piece);

}  // namespace otfmill::scan
