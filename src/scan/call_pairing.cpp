#include "scan/call_pairing.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace otfmill::scan {

void CallPairing::pair(Piece& piece) {
  match_leaves(piece);
  fill_rows(piece);
}

// A call's Enter subtracts its time from the sum at its depth and its Leave adds its own, which leaves the duration.
template <bool SelfTimes>
void CallPairing::pair_outer(Piece& piece) {
  const std::size_t events = piece.size();
  Calls& calls = piece.calls;
  calls.resize(0);
  leaves_.clear();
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
    if (step == 0) continue;
    if (depth + step < 0) [[unlikely]] {
      leaves_.push_back(event);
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

  names_match_ = true;
  open_ = static_cast<std::size_t>(depth);
  finished_at_depth_.resize(open_ + 2);
  for (std::size_t level = 1; level <= open_; ++level) {
    if constexpr (SelfTimes)
      finished[level] += times[stack[level]];
    else
      finished[level + 1] = 0;
  }
  rows_ = leaves_.size();
  calls.resize(rows_);
  outer_rows_.resize(rows_);
  std::iota(outer_rows_.begin(), outer_rows_.end(), 0);
}

template void CallPairing::pair_outer<true>(Piece& piece);
template void CallPairing::pair_outer<false>(Piece& piece);

// Whether an Enter or a Leave comes next cannot be predicted, so each event does the stores of both, and only the
// counters differ.
void CallPairing::match_leaves(Piece& piece) {
  const std::size_t events = piece.size();
  piece.calls.resize(0);
  piece.calls.innermost.resize(events);
  stack_.clear();
  leaves_.clear();
  outer_rows_.clear();
  CallRef* const stack = stack_.room(events + 2);
  CallRef* const innermost = piece.calls.innermost.data();
  std::uint32_t* const leaves = leaves_.room(events + 1);
  std::int32_t* const depths = piece.calls.depth.room(events + 1);
  const std::int8_t* const steps = piece.steps.data();

  stack[0] = static_cast<CallRef>(events);
  std::size_t rows = 0;
  std::ptrdiff_t depth = 0;
  std::ptrdiff_t deepest = 0;
  for (std::uint32_t event = 0; event < events; ++event) {
    const std::ptrdiff_t step = steps[event];  // NOLINT(bugprone-signed-char-misuse): it is a number.
    innermost[event] = stack[depth];
    if (step == 0) continue;
    leaves[rows] = event;
    depths[rows] = static_cast<std::int32_t>(depth);
    stack[depth + 1] = event;
    rows += step < 0 ? 1 : 0;
    depth += step;
    deepest = std::max(deepest, depth);
    if (depth < 0) [[unlikely]] {
      depth = 0;
      ++stack[0];
      outer_rows_.push_back(static_cast<std::uint32_t>(rows - 1));
    }
  }
  open_ = static_cast<std::size_t>(depth);
  deepest_ = static_cast<std::size_t>(deepest);
  rows_ = rows;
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
  const std::uint32_t* const leaves = leaves_.data();
  const CallRef* const innermost = calls.innermost.data();
  const std::size_t rows = rows_;
  names_match_ = true;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t leave = leaves[row];
    const std::uint32_t enter = std::min(innermost[leave], leave);
    const std::int32_t depth = calls.depth[row];
    const std::int64_t start = times[enter];
    const std::int64_t end = times[leave];
    if (regions[enter] != regions[leave]) [[unlikely]]
      names_match_ &= regions_.same_name(regions[enter], regions[leave]);
    calls.region[row] = regions[enter];
    calls.start[row] = start;
    calls.end[row] = end;
    calls.self[row] = end - start - finished[depth + 1];
    finished[depth + 1] = 0;
    finished[depth] += end - start;
  }
}

bool CallPairing::nests_in(const CallStack& stack, const Piece& piece) const {
  if (!names_match_ || outer_rows_.size() > stack.open.size()) return false;
  auto call = stack.open.rbegin();
  return std::all_of(outer_rows_.begin(), outer_rows_.end(), [&](std::uint32_t row) {
    const OpenCall& ended = *call++;
    return ended.event != 0 && regions_.same_name(ended.region, piece.regions[leaves_[row]]);
  });
}

void CallPairing::settle(Piece& piece, CallStack& stack) {
  Calls& calls = piece.calls;
  std::vector<OpenCall>& open = stack.open;
  const auto innermost = [&] { return open.empty() ? 0 : open.back().event; };
  // The time since the last call was entered or left belongs to the innermost one, but for what its callees took.
  const auto run_until = [&](std::int64_t time, std::int64_t in_callees) {
    if (!open.empty()) open.back().self += time - stack.now - in_callees;
    stack.now = time;
  };
  depth_before_ = open.size();
  calls.earlier.assign(1, innermost());
  for (const std::uint32_t row : outer_rows_) {
    run_until(piece.times[leaves_[row]], -calls.self[row]);
    calls.set_row(row, open.back(), piece.first_event + leaves_[row], stack.now);
    open.pop_back();
    calls.earlier.push_back(innermost());
  }
  for (std::size_t depth = 1; depth <= open_; ++depth) {
    const std::uint32_t enter = stack_[depth];
    run_until(piece.times[enter], finished_at_depth_[depth]);
    open.push_back({.event = piece.first_event + enter,
                    .parent = innermost(),
                    .start = stack.now,
                    .region = piece.regions[enter],
                    .depth = static_cast<std::int32_t>(open.size() + 1)});
  }
  if (piece.size() > 0) run_until(piece.times.back(), finished_at_depth_[open_ + 1]);
}

void CallPairing::complete(Piece& piece) const {
  Calls& calls = piece.calls;
  const std::uint64_t first = piece.first_event;
  const CallRef* const innermost = calls.innermost.data();
  const std::uint32_t* const leaves = leaves_.data();
  for (std::size_t outer = 0, begin = 0; outer <= outer_rows_.size(); ++outer) {
    const std::size_t end = outer < outer_rows_.size() ? outer_rows_[outer] : rows_;
    const auto base = static_cast<std::int32_t>(depth_before_ - outer);
    const std::uint64_t outer_caller = calls.earlier[outer];
    for (std::size_t row = begin; row < end; ++row) {
      const CallRef enter = innermost[leaves[row]];
      const std::uint64_t inner_caller = first + innermost[enter];
      const std::uint64_t if_outermost = std::uint64_t{0} - static_cast<std::uint64_t>(calls.depth[row] == 1);
      calls.parent[row] = inner_caller ^ ((inner_caller ^ outer_caller) & if_outermost);
      calls.depth[row] += base;
      calls.event[row] = first + enter;
      calls.end_event[row] = first + leaves[row];
    }
    begin = end + 1;
  }
}

void end_open_calls(CallStack& stack, const AnomalyCounter& anomalies) {
  Calls& calls = anomalies.piece.calls;
  const std::size_t finished = calls.size();
  const auto end_all = [&](const std::vector<OpenCall>& open) {
    for (const OpenCall& call : std::views::reverse(open)) {
      calls.add_row(call, 0, stack.now);
      if (call.event != 0) anomalies.add(trace::Anomaly::unfinished_call, call.start);
    }
  };
  for (const auto& [id, task] : stack.suspended) end_all(task.calls);
  end_all(stack.open);
  calls.unfinished = calls.size() - finished;
  stack = {.now = stack.now};
}

}  // namespace otfmill::scan
