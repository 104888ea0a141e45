#include "scan/call_replay.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>

#include "format/limits.hpp"

namespace otfmill::scan {
namespace {

using trace::Anomaly;
using TaskId = CallStack::TaskId;

/// Without `anomalies` it only looks for the fates of the calls that are set aside, and keeps each of those open
/// meanwhile.
class CallReplay {
 public:
  CallReplay(const trace::Regions& regions, bool names_decide, CallStack& stack, Fates& fates,
             const ReadAhead& location, const AnomalyCounter* anomalies)
      : regions_(regions),
        names_decide_(names_decide),
        stack_(stack),
        open_(stack.open),
        fates_(fates),
        next_chunk_(location.fresh()),
        anomalies_(anomalies) {
    for (const OpenCall& call : open_) count_open(call, 1);
  }

  void replay(Piece& piece) {
    piece_ = &piece;
    Calls& calls = piece.calls;
    calls.resize(0);
    calls.moves.clear();
    calls.earlier.assign(1, 0);
    calls.innermost.resize(piece.size());
    const OtherEvent* other = piece.others.in_order.begin();
    for (event_ = 0; event_ < piece.size(); ++event_) {
      if (!open_.empty()) open_.back().self += piece.times[event_] - stack_.now;
      stack_.now = piece.times[event_];
      calls.innermost[event_] = refer_to(open_.empty() ? 0 : open_.back().event);
      if (piece.steps[event_] > 0) enter();
      if (piece.steps[event_] < 0) leave();
      if (other == piece.others.in_order.end() || other->event != event_) continue;
      if (names_decide_) follow_tasks(*other);
      ++other;
    }
  }

 private:
  [[nodiscard]] std::uint64_t position() const { return piece_->first_event + event_; }
  [[nodiscard]] std::uint32_t name_of(std::uint32_t region) const { return regions_[region].name; }

  CallRef refer_to(std::uint64_t enter) {
    if (enter >= piece_->first_event) return static_cast<CallRef>(enter - piece_->first_event);
    std::vector<std::uint64_t>& earlier = piece_->calls.earlier;
    if (earlier.back() != enter) earlier.push_back(enter);
    return static_cast<CallRef>(piece_->size() + earlier.size() - 1);
  }

  void note(Anomaly anomaly) const {
    if (anomalies_ != nullptr) anomalies_->add(anomaly, stack_.now);
  }

  void count_open(const OpenCall& call, int change) {
    if (call.event != 0) open_by_name_[name_of(call.region)] += change;
  }

  void push(const OpenCall& call, StackMove::Kind kind) {
    open_.push_back(call);
    count_open(call, 1);
    stack_.calls_aside += call.set_aside != 0 ? 1 : 0;
    piece_->calls.moves.push_back({event_, call.region, kind});
  }

  OpenCall pop(StackMove::Kind kind) {
    const OpenCall call = open_.back();
    open_.pop_back();
    count_open(call, -1);
    stack_.calls_aside -= call.set_aside != 0 ? 1 : 0;
    piece_->calls.moves.push_back({event_, call.region, kind});
    return call;
  }

  void enter() {
    push({.event = position(),
          .parent = open_.empty() ? 0 : open_.back().event,
          .start = stack_.now,
          .region = piece_->regions[event_],
          .depth = static_cast<std::int32_t>(open_.size() + 1)},
         StackMove::Kind::enter);
    std::vector<CallStack::EarlyLeave>& early = stack_.early_leaves;
    const auto own = std::find_if(early.begin(), early.end(), [&](const auto& one) { return one.enter == position(); });
    if (own == early.end()) return;
    piece_->calls.add_row(pop(StackMove::Kind::leave), own->leave, stack_.now);
    early.erase(own);
  }

  void leave() {
    const std::uint32_t name = name_of(piece_->regions[event_]);
    const auto has_name = [&](const OpenCall& call) { return call.event != 0 && name_of(call.region) == name; };
    const auto level_of = [&](const auto& call) { return static_cast<std::size_t>(open_.rend() - call) - 1; };
    if (names_decide_ && open_by_name_[name] > 0)
      return end_call(level_of(std::find_if(open_.rbegin(), open_.rend(), has_name)));

    if (const auto enter = names_decide_ ? find_own_enter(name) : std::nullopt) {
      stack_.early_leaves.push_back({position(), *enter});
      piece_->calls.earlier.push_back(*enter);
      piece_->calls.innermost[event_] = static_cast<CallRef>(piece_->size() + piece_->calls.earlier.size() - 1);
      return note(Anomaly::leave_before_enter);
    }
    const auto own_task_end = open_.rend() - static_cast<std::ptrdiff_t>(stack_.task.base);
    const auto call =
        std::find_if(open_.rbegin(), own_task_end, [](const OpenCall& one) { return one.set_aside == 0; });
    if (call == own_task_end) return note(Anomaly::stray_leave);
    if (call->event != 0 && !has_name(*call)) note(Anomaly::mismatched_leave);
    end_call(level_of(call));
  }

  /// The position of an Enter of this name that follows at the same time, and that no other Leave has claimed.
  std::optional<std::uint64_t> find_own_enter(std::uint32_t name) {
    std::optional<std::uint64_t> found;
    next_chunk_.each_simultaneous(*piece_, event_, [&](const Piece& piece, std::size_t index, std::uint64_t next) {
      const auto claims = [&](const CallStack::EarlyLeave& early) { return early.enter == next; };
      if (piece.steps[index] > 0 && name_of(piece.regions[index]) == name &&
          std::none_of(stack_.early_leaves.begin(), stack_.early_leaves.end(), claims))
        found = next;
      return !found;
    });
    return found;
  }

  void end_call(std::size_t level) {
    inside_.clear();
    while (open_.size() > level + 1) {
      OpenCall call = pop(StackMove::Kind::suspend);
      if (call.set_aside == 0) call.set_aside = ++stack_.ever_set_aside;
      if (call.set_aside >= fates_.left.size()) fates_.left.resize(call.set_aside + 1);
      if (anomalies_ == nullptr || fates_.left[call.set_aside]) {
        inside_.push_back(call);
        continue;
      }
      piece_->calls.moves.back().kind = StackMove::Kind::leave;
      piece_->calls.add_row(call, position(), stack_.now);
      note(Anomaly::lost_leave);
    }
    const OpenCall ended = pop(StackMove::Kind::leave);
    piece_->calls.innermost[event_] = refer_to(ended.event);
    piece_->calls.add_row(ended, position(), stack_.now);
    if (ended.set_aside != 0) {
      fates_.left[ended.set_aside] = true;
      note(Anomaly::overlapping_call);
    }
    stack_.task.base = std::min(stack_.task.base, level);
    for (const auto& call : std::views::reverse(inside_)) push(call, StackMove::Kind::resume);
    if (anomalies_ == nullptr) give_up_oldest();
  }

  /// Beyond the limit, the Leaves of the calls that were set aside first count as lost.
  void give_up_oldest() {
    while (stack_.calls_aside > format::limits::max_calls_set_aside) {
      std::size_t level = open_.size();
      for (std::size_t seen = 0; seen < stack_.calls_aside;) seen += open_[--level].set_aside != 0 ? 1 : 0;
      count_open(open_[level], -1);
      open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(level));
      --stack_.calls_aside;
      if (level < stack_.task.base) --stack_.task.base;
    }
  }

  template <class Typed>
  [[nodiscard]] TaskId task_of(const OtherEvent& other) const {
    const auto record = piece_->others.as<Typed>(other);
    if constexpr (requires { record.task_id; }) {
      return {0, record.task_id};
    } else {
      if (record.generation_number == 0) return {};
      return {record.thread_team.value, std::uint64_t{record.creating_thread} << 32 | record.generation_number};
    }
  }

  void follow_tasks(const OtherEvent& other) {
    switch (other.kind) {
      case EventKind::thread_task_switch: return switch_to(task_of<event::ThreadTaskSwitch>(other));
      case EventKind::omp_task_switch: return switch_to(task_of<event::OmpTaskSwitch>(other));
      case EventKind::thread_task_complete: return complete(task_of<event::ThreadTaskComplete>(other));
      case EventKind::omp_task_complete: return complete(task_of<event::OmpTaskComplete>(other));
      case EventKind::thread_team_begin:
        // The task that begins a team goes on as that team's implicit task.
        if (stack_.task.id != TaskId{} || !stack_.team_masters.empty())
          stack_.team_masters.push_back(std::exchange(stack_.task, {}));
        return;
      case EventKind::thread_team_end:
        if (stack_.team_masters.empty()) return;
        switch_to({});
        stack_.task = stack_.team_masters.back();
        stack_.task.base = std::min(stack_.task.base, open_.size());
        return stack_.team_masters.pop_back();
      default: return;
    }
  }

  /// Not every tracer writes the switch back to the task that was interrupted.
  void complete(TaskId id) {
    if (id != stack_.task.id || open_.size() != stack_.task.base) return;
    switch_to(stack_.suspended.contains(stack_.task.interrupted) ? stack_.task.interrupted : TaskId{});
  }

  void switch_to(TaskId id) {
    CallStack::RunningTask& task = stack_.task;
    if (id == task.id) return;
    if (task.id != TaskId{} && open_.size() > task.base) {
      CallStack::SuspendedTask& suspended = stack_.suspended[task.id] = {task.interrupted, {}};
      while (open_.size() > task.base) suspended.calls.push_back(pop(StackMove::Kind::suspend));
      std::reverse(suspended.calls.begin(), suspended.calls.end());
    }
    task = {id, task.id, id == TaskId{} ? 0 : open_.size()};
    if (const auto resumed = stack_.suspended.extract(id)) {
      task.interrupted = resumed.mapped().interrupted;
      for (const OpenCall& call : resumed.mapped().calls) push(call, StackMove::Kind::resume);
    }
  }

  const trace::Regions& regions_;
  bool names_decide_;
  CallStack& stack_;
  std::vector<OpenCall>& open_;
  Fates& fates_;
  ReadAhead next_chunk_;
  const AnomalyCounter* anomalies_;
  /// Spares a search of the whole stack for a name that is not there.
  std::unordered_map<std::uint32_t, std::int64_t> open_by_name_;
  std::vector<OpenCall> inside_;
  Piece* piece_ = nullptr;
  std::uint32_t event_ = 0;
};

bool has_calls_aside(const CallStack& stack) {
  const auto is_aside = [](const OpenCall& call) { return call.set_aside != 0; };
  return stack.calls_aside > 0 || (stack.ever_set_aside > 0 &&
                                   std::any_of(stack.suspended.begin(), stack.suspended.end(), [&](const auto& task) {
                                     return std::any_of(task.second.calls.begin(), task.second.calls.end(), is_aside);
                                   }));
}

/// Replays from the piece's start until no call that is set aside waits for its Leave, or the sound events end.
void find_fates(const trace::Regions& regions, CallStack stack, Piece& first, Fates& fates, const ReadAhead& location) {
  CallReplay replay(regions, true, stack, fates, location, nullptr);
  ReadAhead ahead = location.fresh();
  for (Piece* piece = &first;;) {
    replay.replay(*piece);
    fates.known_until = piece->chunk + 1;
    if (!has_calls_aside(stack) || piece->bytes->fault() || fates.known_until == ahead.chunks()) return;
    const std::uint64_t next_event = piece->first_event + piece->size();
    piece = &ahead.decode(fates.known_until).piece();
    piece->first_event = next_event;
  }
}

}  // namespace

bool switches_tasks(const Piece& piece) {
  return piece.others.has_any({EventKind::thread_task_switch, EventKind::omp_task_switch});
}

void replay_calls(const trace::Regions& regions, bool names_decide, const AnomalyCounter& anomalies, CallStack& stack,
                  Fates& fates, const ReadAhead& location) {
  Piece& piece = anomalies.piece;
  if (names_decide && piece.chunk >= fates.known_until) find_fates(regions, stack, piece, fates, location);
  CallReplay(regions, names_decide, stack, fates, location, &anomalies).replay(piece);
}

}  // namespace otfmill::scan
