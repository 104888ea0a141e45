#pragma once

// Who owns a thread's time. Calls, samples, task switches and the tracer's flushes all become frames, which nest
// properly and whose times never run backwards, however odd the events are.

#include <cstdint>

#include "format/buffer.hpp"
#include "trace/filter.hpp"

namespace otfmill::scan {

/// A region's stay on the call stack, as far as it lies in one piece.
struct Frame {
  enum class Kind : std::uint8_t {
    call,     ///< It begins with a measured call, or with a flush.
    resumed,  ///< It was on the stack before: in an earlier piece, or before its task was suspended.
    sampled,  ///< It is known only from a calling context.
  };

  std::int64_t begin;
  std::int64_t end;
  std::uint32_t parent;
  std::uint32_t region;  ///< In `Regions`.
  /// The indices in the piece of the events at which it begins and ends.
  std::uint32_t begin_event;
  std::uint32_t end_event;
};

/// From this time until the next switch, `frame` is innermost and owns the thread's time.
struct Switch {
  std::int64_t time;
  std::uint32_t frame;
  /// Whether `frame` begins here. If not, the frame that was innermost ends.
  bool begins;
};

struct SampleHit {
  std::int64_t time;
  std::uint32_t frame;
};

struct Owners {
  /// The frame for time outside any call. It spans the piece, from the last event before it to its own last event.
  static constexpr std::uint32_t outside = 0;

  /// In the order of their beginnings, so callers come first. Empty if the piece has no events and no frame ends.
  format::Buffer<Frame> frames;
  format::Buffer<Frame::Kind> kinds;
  /// The frames from 1 up to this one go on from the piece before. This one is innermost at the start.
  std::uint32_t inherited = 0;
  /// One for each beginning and each end of a frame in the piece.
  format::Buffer<Switch> switches;
  /// The innermost frame of each sampled call stack.
  format::Buffer<SampleHit> hits;
  /// Room for the work of filling the others.
  format::Buffer<std::uint32_t> stack;

  /// Whether a measured call that overlaps the window is to be counted at this frame, of all its frames.
  [[nodiscard]] bool counts_as_call(std::size_t index, trace::Window window) const {
    const Frame& frame = frames[index];
    return kinds[index] != Frame::Kind::sampled && window.overlaps(frame.begin, frame.end) &&
           (kinds[index] == Frame::Kind::call || frame.begin < window.from);
  }

  /// 0 for `outside`, and else the frame's region plus 1.
  [[nodiscard]] std::uint32_t slot_of(std::uint32_t frame) const {
    return frames[frame].region + (frame != outside ? 1 : 0);
  }

  /// Calls `visit(from, to, frame)` for each stretch of time between two switches.
  template <class Visit>
  void each_stretch(Visit visit) const {
    if (frames.empty()) return;
    std::int64_t from = frames[outside].begin;
    std::uint32_t owner = inherited;
    for (const Switch& next : switches) {
      visit(from, next.time, owner);
      from = next.time;
      owner = next.frame;
    }
    visit(from, frames[outside].end, owner);
  }
};

}  // namespace otfmill::scan
