#pragma once

// Pairs calls one event at a time, where they do not nest plainly. docs/damage.md states the rules for users.
//
// 1. A Leave ends the innermost open call of its own name. The calls that were opened inside that one are set aside.
// 2. A call that was set aside ends at its own Leave if one comes, and otherwise where it was set aside.
// 3. A Leave that names no open call ends the innermost one, unless its own Enter follows at the same time.
// 4. Each task has a stack of its own, which stands on that of the thread's implicit task while it runs.

#include <cstdint>
#include <vector>

#include "scan/call_stack.hpp"
#include "scan/read_ahead.hpp"

namespace otfmill::scan {

/// What became of the calls that are set aside, which only later events can tell.
struct Fates {
  /// By `OpenCall::set_aside`: whether its own Leave comes.
  std::vector<bool> left;
  /// They are known for the calls that are set aside before this chunk.
  std::uint64_t known_until = 0;
};

bool switches_tasks(const Piece& piece);

/// Fills the piece's calls and moves, and takes `stack` on to its end.
void replay_calls(const trace::Regions& regions, bool names_decide, const AnomalyCounter& anomalies, CallStack& stack,
                  Fates& fates, const ReadAhead& location);

}  // namespace otfmill::scan
