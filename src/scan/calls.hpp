#pragma once

// The measured calls of a piece: Enters paired with their Leaves.

#include <cstdint>
#include <tuple>
#include <vector>

#include "format/buffer.hpp"

namespace otfmill::scan {

using format::Buffer;

struct OpenCall {
  std::uint64_t event = 0;   ///< The position of its Enter; 0 if that was lost to damage.
  std::uint64_t parent = 0;  ///< The same of its caller; also 0 if it has none.
  std::int64_t start = 0;
  std::int64_t self = 0;     ///< The time for which it has been the innermost call so far.
  std::uint32_t region = 0;  ///< In `Regions`.
  std::int32_t depth = 0;
  /// The call around it has ended, and it has not. This counts such calls in the location, from 1.
  std::uint64_t set_aside = 0;
};

/// Names a call in few bits: the index of its Enter in the piece or, from the piece's size up, an element of
/// `Calls::earlier`.
using CallRef = std::uint32_t;

/// One change of the call stack.
struct StackMove {
  enum class Kind : std::uint8_t {
    enter,
    leave,
    suspend,  ///< The innermost call is taken off the stack, and may come back.
    resume,
  };

  std::uint32_t event;   ///< The index in the piece.
  std::uint32_t region;  ///< Of a call that is entered or resumed.
  Kind kind;
};

/// A row for each call that ends in a piece, wherever it began, in the order of their ends.
struct Calls {
  // Positions in the location.
  Buffer<std::uint64_t> event;      ///< Of the Enter.
  Buffer<std::uint64_t> end_event;  ///< Of the Leave that ends it; 0 if none does.
  Buffer<std::uint64_t> parent;     ///< Of the caller's Enter; 0 if there is none.
  Buffer<std::uint32_t> region;     ///< In `Regions`.
  Buffer<std::int32_t> depth;       ///< 1 is outermost.
  Buffer<std::int64_t> start;
  Buffer<std::int64_t> end;
  Buffer<std::int64_t> self;
  /// This many rows at the end, innermost first, are calls that never end. Their `end` and `self` run to the
  /// location's last event.
  std::size_t unfinished = 0;

  /// For each event of the piece: the call that a Leave ends, or else the innermost one that is open before it.
  Buffer<CallRef> innermost;
  /// Positions of Enters in earlier pieces, or 0. It is never empty.
  std::vector<std::uint64_t> earlier{0};
  /// The calls that are still open at the piece's end, outermost first.
  std::vector<OpenCall> open;
  /// The position of the Enter that the Metric events at the piece's end are taken with; 0 if there is none.
  std::uint64_t next_enter = 0;

  /// Whether the calls nest plainly, so that the piece's `steps` tell all. If not, `moves` do.
  bool nest = true;
  Buffer<StackMove> moves;

  [[nodiscard]] std::size_t size() const { return event.size(); }
  [[nodiscard]] std::size_t finished() const { return size() - unfinished; }

  void resize(std::size_t rows) {
    std::apply([&](auto&... column) { (column.resize(rows), ...); },
               std::tie(event, end_event, parent, region, depth, start, end, self));
  }

  void copy_row(const Calls& from, std::size_t from_row, std::size_t row) {
    event[row] = from.event[from_row];
    end_event[row] = from.end_event[from_row];
    parent[row] = from.parent[from_row];
    region[row] = from.region[from_row];
    depth[row] = from.depth[from_row];
    start[row] = from.start[from_row];
    end[row] = from.end[from_row];
    self[row] = from.self[from_row];
  }

  void set_row(std::size_t row, const OpenCall& call, std::uint64_t leave, std::int64_t time) {
    event[row] = call.event;
    end_event[row] = leave;
    parent[row] = call.parent;
    region[row] = call.region;
    depth[row] = call.depth;
    start[row] = call.start;
    end[row] = time;
    self[row] = call.self;
  }

  /// A call whose Enter was lost gets no row.
  void add_row(const OpenCall& call, std::uint64_t leave, std::int64_t time) {
    if (call.event == 0) return;
    resize(size() + 1);
    set_row(size() - 1, call, leave, time);
  }
};

}  // namespace otfmill::scan
