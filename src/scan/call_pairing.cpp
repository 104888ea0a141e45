#include "scan/call_pairing.hpp"

#include <algorithm>
#include <utility>

namespace otfmill::scan {
namespace {

/// Removes the rows whose `event` is 0.
void drop_rows_without_enter(Calls& calls) {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < calls.size(); ++row) {
    if (calls.event[row] != 0) calls.copy_row(calls, row, kept++);
  }
  calls.resize(kept);
}

}  // namespace

void CallPairing::pair(Piece& piece) {
  mismatched_ = {};
  stray_ = {};
  match_leaves(piece);
  fill_rows(piece);
}

// A call's Enter subtracts its time from the sum at its depth and its Leave adds its own, which leaves the duration.
template <bool SelfTimes>
void CallPairing::pair_outer(Piece& piece) {
  const std::size_t events = piece.size();
  Calls& calls = piece.calls;
  calls.resize(0);
  calls.unfinished = 0;
  stack_.clear();
  finished_at_depth_.clear();
  std::uint32_t* const stack = stack_.room(events + 2);
  std::int64_t* const finished = finished_at_depth_.room(events + 3);
  const std::uint32_t* const regions = piece.regions.data();
  const std::int64_t* const times = piece.times.data();
  const std::int8_t* const steps = piece.steps.data();
  stack[0] = 0;
  finished[1] = 0;
  std::ptrdiff_t depth = 0;
  std::uint32_t mismatches = 0;
  for (std::uint32_t event = 0; event < events; ++event) {
    const std::ptrdiff_t step = steps[event];  // NOLINT(bugprone-signed-char-misuse): it is a number.
    if (depth + step < 0) [[unlikely]] {
      calls.leave.push_back(event);
      calls.self.push_back(-std::exchange(finished[1], 0));
      continue;
    }
    const std::ptrdiff_t if_leave = step >> 1;
    mismatches |= (regions[stack[depth]] ^ regions[event]) & static_cast<std::uint32_t>(if_leave);
    stack[depth + 1] = event;
    if constexpr (SelfTimes) {
      finished[depth + 2] = 0;
      finished[depth + 1 + if_leave] -= step * times[event];
    }
    depth += step;
  }
  if (mismatches != 0) return pair(piece);

  mismatched_ = {};
  stray_ = {};
  open_ = static_cast<std::size_t>(depth);
  finished_at_depth_.resize(open_ + 2);
  for (std::size_t level = 1; level <= open_; ++level) {
    if constexpr (SelfTimes)
      finished[level] += times[stack[level]];
    else
      finished[level + 1] = 0;
  }
  calls.resize(calls.leave.size());
  outer_rows_.resize(calls.size());
  for (std::uint32_t row = 0; row < calls.size(); ++row) {
    outer_rows_[row] = row;
    calls.region[row] = regions[calls.leave[row]];
    calls.end[row] = times[calls.leave[row]];
  }
}

template void CallPairing::pair_outer<true>(Piece& piece);
template void CallPairing::pair_outer<false>(Piece& piece);

// Whether an Enter or a Leave comes next cannot be predicted, so each event does the stores of both, and only the
// counters differ.
void CallPairing::match_leaves(Piece& piece) {
  const std::size_t events = piece.size();
  piece.calls.resize(0);
  piece.calls.unfinished = 0;
  stack_.clear();
  enters_.clear();
  outer_rows_.clear();
  std::uint32_t* const stack = stack_.room(events + 2);
  std::uint32_t* const enters = enters_.room(events + 1);
  std::uint32_t* const leaves = piece.calls.leave.room(events + 1);
  std::int32_t* const depths = piece.calls.depth.room(events + 1);
  const std::int8_t* const steps = piece.steps.data();
  stack[0] = 0;
  std::size_t rows = 0;
  std::ptrdiff_t depth = 0;
  std::ptrdiff_t deepest = 0;
  for (std::uint32_t event = 0; event < events; ++event) {
    const std::ptrdiff_t step = steps[event];  // NOLINT(bugprone-signed-char-misuse): it is a number.
    enters[rows] = stack[depth];
    leaves[rows] = event;
    depths[rows] = static_cast<std::int32_t>(depth);
    stack[depth + 1] = event;
    rows += step < 0 ? 1 : 0;
    depth += step;
    deepest = std::max(deepest, depth);
    if (depth < 0) [[unlikely]] {
      depth = 0;
      enters[rows - 1] = event;
      outer_rows_.push_back(static_cast<std::uint32_t>(rows - 1));
    }
  }
  open_ = static_cast<std::size_t>(depth);
  deepest_ = static_cast<std::size_t>(deepest);
  piece.calls.resize(rows);
}

// An outer row is its own Enter at depth 0, so its `self` comes out as minus its children in this piece.
void CallPairing::fill_rows(Piece& piece) {
  Calls& calls = piece.calls;
  finished_at_depth_.clear();
  finished_at_depth_.append(deepest_ + 2, 0);
  std::int64_t* const finished = finished_at_depth_.data();
  const std::int64_t* const times = piece.times.data();
  const std::uint32_t* const regions = piece.regions.data();
  const std::size_t rows = calls.size();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t enter = enters_[row];
    const std::uint32_t leave = calls.leave[row];
    const std::int32_t depth = calls.depth[row];
    const std::int64_t start = times[enter];
    const std::int64_t end = times[leave];
    if (regions[enter] != regions[leave]) [[unlikely]]
      mismatched_.add(end);
    calls.region[row] = regions[enter];
    calls.start[row] = start;
    calls.end[row] = end;
    calls.self[row] = end - start - finished[depth + 1];
    finished[depth + 1] = 0;
    finished[depth] += end - start;
  }
}

void CallPairing::settle(Piece& piece, std::vector<OpenCall>& stack) {
  Calls& calls = piece.calls;
  const auto settle_inner_rows = [&](std::size_t begin, std::size_t end) {
    const auto base = static_cast<std::int32_t>(stack.size());
    const std::uint64_t first_event = piece.first_event;
    for (std::size_t row = begin; row < end; ++row) {
      calls.depth[row] += base;
      calls.event[row] = first_event + enters_[row];
    }
  };
  bool all_have_enters = true;
  std::size_t next_row = 0;
  for (const std::size_t row : outer_rows_) {
    settle_inner_rows(next_row, row);
    all_have_enters &= settle_outer_row(piece, row, stack);
    next_row = row + 1;
  }
  settle_inner_rows(next_row, calls.size());

  if (!stack.empty()) stack.back().children += finished_at_depth_[1];
  for (std::size_t depth = 1; depth <= open_; ++depth) {
    const std::uint32_t enter = stack_[depth];
    stack.push_back(
        {piece.first_event + enter, piece.times[enter], finished_at_depth_[depth + 1], piece.regions[enter]});
  }
  if (!all_have_enters) drop_rows_without_enter(calls);
}

bool CallPairing::settle_outer_row(Piece& piece, std::size_t row, std::vector<OpenCall>& stack) {
  Calls& calls = piece.calls;
  if (stack.empty()) {
    stray_.add(calls.end[row]);
    calls.event[row] = 0;
    return false;
  }
  const OpenCall call = stack.back();
  const std::int64_t duration = calls.end[row] - call.start;
  if (call.event != 0 && call.region != calls.region[row]) mismatched_.add(calls.end[row]);
  calls.event[row] = call.event;
  calls.region[row] = call.region;
  calls.depth[row] = static_cast<std::int32_t>(stack.size());
  calls.start[row] = call.start;
  calls.self[row] += duration - call.children;
  stack.pop_back();
  if (!stack.empty()) stack.back().children += duration;
  return call.event != 0;
}

Occurrences end_open_calls(std::vector<OpenCall>& stack, std::int64_t last_time, Calls& calls) {
  Occurrences unfinished;
  for (std::int64_t open_child = 0; !stack.empty(); stack.pop_back()) {
    const OpenCall& call = stack.back();
    if (call.event == 0) continue;
    unfinished.add(call.start);
    calls.event.push_back(call.event);
    calls.leave.push_back(UINT32_MAX);
    calls.region.push_back(call.region);
    calls.depth.push_back(static_cast<std::int32_t>(stack.size()));
    calls.start.push_back(call.start);
    calls.end.push_back(last_time);
    calls.self.push_back(last_time - call.start - call.children - open_child);
    open_child = last_time - call.start;
  }
  calls.unfinished = unfinished.count;
  return unfinished;
}

}  // namespace otfmill::scan
