#include "scan/owner_tracking.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace otfmill::scan {
namespace {

constexpr std::uint32_t no_context = trace::CallingContexts::none;

void switch_to(std::uint32_t frame, std::int64_t time, Owners& owners) {
  owners.switches.push_back({time, frame, owners.frames[frame].region});
}

/// Starts the piece's frames with those that it inherits.
void inherit(const OwnerStack& before, const Piece& piece, Owners& owners) {
  const std::int64_t start = before.now ? *before.now : piece.times[0];
  owners.inherited = static_cast<std::uint32_t>(before.regions.size());
  owners.frames.push_back({start, start, Owners::outside, Owners::no_region, 0, 0});
  for (std::uint32_t depth = 0; depth < owners.inherited; ++depth)
    owners.frames.push_back({start, start, depth, before.regions[depth], 0, 0});
  owners.kinds.append(owners.frames.size(), Frame::Kind::resumed);
}

/// Takes the frames that are still open to the end of the piece. With `ends`, they end there for good.
void run_out(std::uint32_t innermost, std::int64_t now, bool ends, Piece& piece) {
  Owners& owners = piece.owners;
  for (std::uint32_t frame = innermost;; frame = owners.frames[frame].parent) {
    owners.frames[frame].end = now;
    owners.frames[frame].end_event = static_cast<std::uint32_t>(piece.size());
    if (frame == Owners::outside) return;
    if (ends) switch_to(owners.frames[frame].parent, now, owners);
  }
}

/// A flush gets its frame before the first event that is later than its start.
struct FlushFrame {
  std::uint32_t event;
  std::int64_t end;
};

/// For a piece whose times do not fall. A flush that has yet to own its time is at the piece's size.
std::vector<FlushFrame> place_flushes(const trace::Clock& clock, const OwnerStack& before, const Piece& piece) {
  std::vector<FlushFrame> placed;
  const auto place = [&](std::int64_t start, std::int64_t end) {
    const std::int64_t* const later =
        std::upper_bound(piece.times.begin(), piece.times.end(), std::max(start, before.now.value_or(start)));
    const auto event = static_cast<std::uint32_t>(later - piece.times.begin());
    if (!placed.empty() && placed.back().event == event) placed.pop_back();
    placed.push_back({event, end});
  };
  if (before.flush_end) place(INT64_MIN, *before.flush_end);
  const KindColumns& flushes = piece.others.of(EventKind::buffer_flush);
  for (std::size_t row = 0; row < flushes.size(); ++row)
    place(piece.times[flushes.events[row]], clock.nanoseconds({flushes.field(0)[row]}));
  return placed;
}

// Whether an Enter or a Leave comes next cannot be predicted, so each event does the stores of both, and only the
// counters differ. A frame gets a later end at each call in it, and its last when it is left.
template <bool Switches>
void add_call_frames(const trace::Regions& all_regions, std::span<const FlushFrame> flushes, bool ends, Piece& piece) {
  Owners& owners = piece.owners;
  const std::size_t events = piece.size();
  std::size_t count = owners.frames.size();
  Frame* const frames = owners.frames.room(events + flushes.size() + 1) - count;
  Switch* next_switch = owners.switches.room(Switches ? events + 2 * flushes.size() + 1 : 0);
  owners.stack.resize(count + events + 1);
  std::uint32_t* top = owners.stack.data() + owners.inherited;
  std::iota(owners.stack.data(), top + 1, 0);
  const std::int64_t* const times = piece.times.data();
  const std::int8_t* const steps = piece.steps.data();
  const std::uint32_t* const regions = piece.regions.data();

  std::int64_t now = frames[Owners::outside].begin;
  for (std::size_t event = 0; event < events; flushes = flushes.subspan(1)) {
    for (const std::size_t end = flushes.empty() ? events : flushes[0].event; event < end; ++event) {
      const std::ptrdiff_t step = steps[event];  // NOLINT(bugprone-signed-char-misuse): it is a number.
      now = std::max(now, times[event]);
      if (step == 0) continue;
      const std::uint32_t innermost = *top;
      frames[innermost].end = now;
      frames[innermost].end_event = static_cast<std::uint32_t>(event);
      Frame& entered = frames[count];
      entered.begin = now;
      entered.parent = innermost;
      entered.region = regions[event];
      entered.begin_event = static_cast<std::uint32_t>(event);
      top[1] = static_cast<std::uint32_t>(count);
      count += static_cast<std::size_t>(step + 1) >> 1;
      top += step;
      if constexpr (Switches) *next_switch++ = {now, *top, frames[*top].region};
    }
    if (event == events) break;
    const FlushFrame flush = flushes[0];
    if (flush.end <= now) continue;
    frames[count] = {now,        std::min(times[event], flush.end), *top, all_regions.buffer_flush(), flush.event,
                     flush.event};
    if constexpr (Switches) {
      *next_switch++ = {now, static_cast<std::uint32_t>(count), frames[count].region};
      *next_switch++ = {frames[count].end, *top, frames[*top].region};
    }
    ++count;
  }
  owners.frames.resize(count);
  owners.kinds.append(count - owners.kinds.size(), Frame::Kind::call);
  if constexpr (Switches) owners.switches.end_at(next_switch);
  run_out(*top, now, ends, piece);
}

class OwnerReplay {
 public:
  OwnerReplay(const trace::Archive& archive, OwnerStack& stack, Piece& piece)
      : archive_(archive),
        contexts_(archive.calling_contexts()),
        stack_(stack),
        piece_(piece),
        owners_(piece.owners),
        innermost_(owners_.inherited),
        now_(owners_.frames[Owners::outside].begin) {}

  void replay(bool ends) {
    const OtherEvent* other = piece_.others.in_order.begin();
    const StackMove* next_move = piece_.calls.moves.begin();
    for (; event_ < piece_.size(); ++event_) {
      run_until(piece_.times[event_]);
      entered_context_ = no_context;
      if (other != piece_.others.in_order.end() && other->event == event_) follow(*other++);
      if (piece_.calls.nest && piece_.steps[event_] != 0) {
        move({event_, piece_.regions[event_],
              piece_.steps[event_] > 0 ? StackMove::Kind::enter : StackMove::Kind::leave});
      }
      for (; !piece_.calls.nest && next_move != piece_.calls.moves.end() && next_move->event == event_; ++next_move)
        move(*next_move);
    }
    run_out(innermost_, now_, ends, piece_);
    stack_.now = now_;
  }

 private:
  [[nodiscard]] OwnerStack::Level& level() const { return stack_.levels.back(); }

  void push(std::uint32_t region, Frame::Kind kind) {
    owners_.frames.push_back({now_, now_, innermost_, region, event_, event_});
    owners_.kinds.push_back(kind);
    innermost_ = static_cast<std::uint32_t>(owners_.frames.size() - 1);
    switch_to(innermost_, now_, owners_);
    stack_.regions.push_back(region);
  }

  void pop_to(std::size_t depth) {
    for (; stack_.regions.size() > depth; stack_.regions.pop_back()) {
      Frame& frame = owners_.frames[innermost_];
      frame.end = now_;
      frame.end_event = event_;
      innermost_ = frame.parent;
      switch_to(innermost_, now_, owners_);
    }
  }

  /// Makes `wanted` the frames above the innermost measured call, and keeps those that are there already.
  void show_above_call(std::span<const std::uint32_t> wanted) {
    const auto shown = std::span(stack_.regions).subspan(level().depth);
    const std::size_t kept = common_start(shown, wanted);
    pop_to(level().depth + kept);
    for (const std::uint32_t region : wanted.subspan(kept)) push(region, Frame::Kind::sampled);
  }

  [[nodiscard]] std::size_t common_start(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b) const {
    const auto same = [&](std::uint32_t one, std::uint32_t other) { return archive_.regions().same_name(one, other); };
    return static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end(), same).first - a.begin());
  }

  /// A context is the whole call stack, so it repeats frames up to the innermost measured call. This gives the others,
  /// but for the last `left_out`.
  std::span<const std::uint32_t> frames_above_call(std::uint32_t context, std::size_t left_out) {
    contexts_.unwind(context, unwound_);
    const auto frames = std::span(unwound_).first(unwound_.size() - std::min(left_out, unwound_.size()));
    const auto below = std::span(stack_.regions).first(level().depth);
    const std::size_t common = common_start(below, frames);
    if (common == below.size()) return frames.subspan(common);
    // The two stacks differ, as where a region is entered that is no function.
    const auto is_the_call = [&](std::uint32_t region) { return archive_.regions().same_name(region, below.back()); };
    const auto call = std::find_if(frames.begin() + static_cast<std::ptrdiff_t>(common), frames.end(), is_the_call);
    return call != frames.end() ? std::span(call + 1, frames.end()) : frames.subspan(common);
  }

  void show_sample() {
    show_above_call(frames_above_call(level().sample, 0));
    sample_is_shown_ = true;
  }

  void run_until(std::int64_t time) {
    if (time <= now_) return;
    // Tracers give the event that filled the buffer the time at which the flush began.
    if (const auto flush_end = std::exchange(stack_.flush_end, std::nullopt); flush_end > now_) {
      push(archive_.regions().buffer_flush(), Frame::Kind::call);
      now_ = std::min(time, *flush_end);
      pop_to(stack_.regions.size() - 1);
    }
    if (!sample_is_shown_) show_sample();
    if (level().sample != no_context && level().sample_left < time - now_) {
      now_ += level().sample_left;
      level().sample = no_context;
      pop_to(level().depth);
    }
    level().sample_left -= time - now_;
    now_ = time;
  }

  void follow(const OtherEvent& other) {
    if (other.kind == EventKind::calling_context_enter) {
      entered_context_ = contexts_.index_of(piece_.others.as<event::CallingContextEnter>(other).calling_context.value);
    } else if (other.kind == EventKind::buffer_flush) {
      stack_.flush_end = archive_.clock().nanoseconds(piece_.others.as<event::BufferFlush>(other).stop_time);
    } else if (other.kind == EventKind::calling_context_sample) {
      const auto sample = piece_.others.as<event::CallingContextSample>(other);
      const std::uint32_t context = contexts_.index_of(sample.calling_context.value);
      level().sample_left = contexts_.reach_ns(sample.interrupt_generator.value);
      if (std::exchange(level().sample, context) != context || !sample_is_shown_) show_sample();
      owners_.hits.push_back({now_, innermost_});
    }
  }

  void move(const StackMove& move) {
    sample_is_shown_ = false;
    if (move.kind == StackMove::Kind::leave || move.kind == StackMove::Kind::suspend) {
      const std::size_t depth = level().depth;
      stack_.levels.pop_back();
      // A call whose Enter was lost has no frame. The callers' frames stay until time passes, for the next call.
      return pop_to(depth > level().depth ? depth - 1 : depth);
    }
    const bool enters = move.kind == StackMove::Kind::enter;
    show_above_call(frames_above_call(enters ? entered_context_ : no_context, 1));
    push(move.region, enters ? Frame::Kind::call : Frame::Kind::resumed);
    stack_.levels.push_back({stack_.regions.size()});
  }

  const trace::Archive& archive_;
  const trace::CallingContexts& contexts_;
  OwnerStack& stack_;
  Piece& piece_;
  Owners& owners_;
  std::uint32_t innermost_;
  std::int64_t now_;
  std::uint32_t event_ = 0;
  std::uint32_t entered_context_ = no_context;
  bool sample_is_shown_ = false;
  std::vector<std::uint32_t> unwound_;
};

/// Returns false if there is no time to own.
bool begin_owners(const OwnerStack& before, Piece& piece) {
  Owners& owners = piece.owners;
  owners.frames.clear();
  owners.kinds.clear();
  owners.switches.clear();
  owners.hits.clear();
  owners.inherited = 0;
  if (piece.size() == 0 && before.regions.empty()) return false;
  inherit(before, piece, owners);
  return true;
}

}  // namespace

bool is_owned_by_calls(const OwnerStack& before, const Piece& piece) {
  using enum EventKind;
  const bool flushes = before.flush_end || piece.others.has_any({buffer_flush});
  return before.levels.empty() && piece.calls.nest && (piece.in_time_order || !flushes) &&
         !piece.others.has_any({calling_context_enter, calling_context_sample});
}

std::optional<std::int64_t> flush_left_open(const trace::Archive& archive, const OwnerStack& before,
                                            const Piece& piece) {
  const std::vector<FlushFrame> flushes = place_flushes(archive.clock(), before, piece);
  if (flushes.empty() || flushes.back().event < piece.size()) return std::nullopt;
  return flushes.back().end;
}

void own_by_calls(const trace::Archive& archive, const OwnerStack& before, OwnerDetail detail, bool ends,
                  Piece& piece) {
  if (!begin_owners(before, piece)) return;
  const std::vector<FlushFrame> flushes = place_flushes(archive.clock(), before, piece);
  const auto add_frames = detail == OwnerDetail::switches ? add_call_frames<true> : add_call_frames<false>;
  add_frames(archive.regions(), flushes, ends, piece);
}

void own_by_replay(const trace::Archive& archive, OwnerStack& stack, std::size_t open_calls, bool ends, Piece& piece) {
  if (!begin_owners(stack, piece)) return;
  if (stack.levels.empty()) {
    stack.levels.resize(1 + open_calls - stack.regions.size());
    for (std::size_t depth = 1; depth <= stack.regions.size(); ++depth) stack.levels.push_back({depth});
  }
  std::fill(piece.owners.kinds.begin() + 1, piece.owners.kinds.end(), Frame::Kind::sampled);
  for (const OwnerStack::Level& level : stack.levels) piece.owners.kinds[level.depth] = Frame::Kind::resumed;
  OwnerReplay(archive, stack, piece).replay(ends);
  const auto has_sample = [](const OwnerStack::Level& level) { return level.sample != no_context; };
  std::size_t depth = 0;
  const auto adds_one_frame = [&](const OwnerStack::Level& level) { return level.depth == depth++; };
  if (stack.levels.back().depth == stack.regions.size() &&
      std::all_of(stack.levels.begin(), stack.levels.end(), adds_one_frame) &&
      std::none_of(stack.levels.begin(), stack.levels.end(), has_sample))
    stack.levels.clear();
}

}  // namespace otfmill::scan
