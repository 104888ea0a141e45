#pragma once

// Who owns a thread's time. Calls, samples, task switches and the tracer's flushes all become frames, which nest
// properly and whose times never run backwards, however odd the events are.

#include <algorithm>
#include <cstdint>
#include <stdexcept>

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

/// From this time until the next switch, `frame` is innermost and owns the thread's time. It begins here if its number
/// is above that of the owner before. If not, that one ends.
struct Switch {
  std::int64_t time;
  std::uint32_t frame;
  std::uint32_t region;  ///< The frame's, which most readers would otherwise have to fetch.
};

struct SampleHit {
  std::int64_t time;
  std::uint32_t frame;
};

struct Owners {
  /// The frame for time outside any call. It spans the piece, from the last event before it to its own last event.
  static constexpr std::uint32_t outside = 0;
  /// That frame's region.
  static constexpr std::uint32_t no_region = UINT32_MAX;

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
};

/// Goes through a piece's time from its start, one stretch between two switches after the other.
class Stretches {
 public:
  /// Throws `std::logic_error` if no consumer has asked for `OwnerDetail::switches`.
  explicit Stretches(const Owners& owners) : next_(owners.switches.begin()), end_(owners.switches.end()) {
    if (owners.frames.empty()) return;
    if (owners.switches.empty() && owners.frames.size() > owners.inherited + 1)
      throw std::logic_error("a consumer reads stretches, but its needs lack the switches");
    owner_ = {owners.frames[Owners::outside].begin, owners.inherited, owners.frames[owners.inherited].region};
    last_time_ = owners.frames[Owners::outside].end;
  }

  /// Calls `visit(owner, nanoseconds)` for what is left of each stretch before `until`. Some may have no length.
  template <class Visit>
  [[gnu::always_inline]] void take_until(std::int64_t until, Visit visit) {
    until = std::min(until, last_time_);
    if (until <= owner_.time) return;
    // Copies, which the visitor's stores cannot touch, stay in registers.
    Switch owner = owner_;
    const Switch* next = next_;
    for (const Switch* const end = end_; next != end && next->time <= until; owner = *next++)
      visit(owner, next->time - owner.time);
    visit(owner, until - owner.time);
    owner_ = {until, owner.frame, owner.region};
    next_ = next;
  }

  void skip_until(std::int64_t until) {
    take_until(until, [](const Switch& /*owner*/, std::int64_t /*time*/) {});
  }

 private:
  Switch owner_{};  ///< With the time that has been reached.
  const Switch* next_;
  const Switch* end_;
  std::int64_t last_time_ = 0;
};

}  // namespace otfmill::scan
