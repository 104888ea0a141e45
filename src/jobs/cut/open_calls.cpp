#include "jobs/cut/open_calls.hpp"

#include <algorithm>

namespace otfmill::jobs {
namespace {

HeldEvent leave_for(const HeldEvent& enter) {
  const bool plain = detail::holds<event::Enter>(enter.record);
  const EventKind kind = plain ? EventKind::leave : EventKind::calling_context_leave;
  return {{.code = static_cast<std::uint8_t>(kind), .fields = {enter.record.fields[0]}}};
}

/// The field of a task switch that is 0 for the thread's own task.
std::size_t task_number_field(std::uint64_t code) { return code == event::ThreadTaskSwitch::otf2_code ? 2 : 0; }

}  // namespace

void OpenCalls::begin(const scan::Piece& piece) {
  piece_ = &piece;
  next_move_ = 0;
  after_gap_ |= piece.follows_gap;
}

bool OpenCalls::follow(const scan::EventData& event) {
  owed_leaves_.clear();
  follow_samples_and_tasks(event);
  const scan::Transition transition = scan::transition_of(archive_, event.record);
  if (!piece_->calls.nest) return follow_moves(event, transition);
  if (transition.step >= 0) return transition.step == 0 || enter(event, transition.region);
  if (stack_.empty()) return !after_gap_ && regions_.keeps(transition.region);
  const bool kept = stack_.back().kept;
  stack_.pop_back();
  return kept;
}

void OpenCalls::follow_samples_and_tasks(const scan::EventData& event) {
  if (std::optional<RunningSample>& running = sample()) running->left_ns -= std::max(event.time_ns, now_ns_) - now_ns_;
  now_ns_ = std::max(event.time_ns, now_ns_);
  const format::Record& record = event.record;
  switch (EventKind{record.code}) {
    case EventKind::calling_context_sample: {
      const auto generator = detail::unpack<event::CallingContextSample>(record).interrupt_generator;
      sample() = {{record, event.attributes}, archive_.calling_contexts().reach_ns(generator.value)};
      return;
    }
    case EventKind::thread_task_switch:
      task_ = record.fields[2] == 0 ? Task{} : Task{record.code, record.fields[0], record.fields[1], record.fields[2]};
      return;
    case EventKind::omp_task_switch:
      task_ = record.fields[0] == 0 ? Task{} : Task{record.code, record.fields[0]};
      return;
    case EventKind::thread_task_complete:
    case EventKind::omp_task_complete:
      if (stack_.empty() || stack_.back().task != task_) task_ = {};
      return;
    default: return;
  }
}

bool OpenCalls::follow_moves(const scan::EventData& event, scan::Transition transition) {
  using enum scan::StackMove::Kind;
  const auto& moves = piece_->calls.moves;
  const std::uint64_t index = event.position - piece_->first_event;
  bool kept = transition.step == 0 || (!after_gap_ && regions_.keeps(transition.region));
  for (; next_move_ < moves.size() && moves[next_move_].event <= index; ++next_move_) {
    const scan::StackMove& move = moves[next_move_];
    if (move.kind == enter) kept = this->enter(event, move.region);
    if (move.kind == resume) this->resume(move.region);
    if (move.kind == enter || move.kind == resume || stack_.empty()) continue;
    Call& call = stack_.back();
    if (move.kind == leave) kept = call.kept;
    if (move.kind == leave && kept) owed_leaves_.push_back(leave_for(call.enter));
    if (move.kind == suspend) suspended_[call.task].push_back(std::move(call));
    stack_.pop_back();
  }
  if (kept) owed_leaves_.clear();
  return kept;
}

bool OpenCalls::enter(const scan::EventData& event, std::uint32_t region) {
  stack_.push_back({{event.record, event.attributes}, region, regions_.keeps(region), task_});
  return stack_.back().kept;
}

void OpenCalls::resume(std::uint32_t region) {
  const auto is_next = [&](const auto& entry) { return entry.second.back().region == region; };
  auto found = suspended_.find(task_);
  // After a task's completion, the switch back to the one that it interrupted may be missing.
  if (found == suspended_.end() || !is_next(*found)) found = std::ranges::find_if(suspended_, is_next);
  if (found == suspended_.end()) return;
  if (task_ == Task{}) task_ = found->first;
  stack_.push_back(std::move(found->second.back()));
  found->second.pop_back();
  if (found->second.empty()) suspended_.erase(found);
}

void OpenCalls::switch_to(const Task& task, EventWriter& out, Ticks time) {
  if (task == written_task_) return;
  const Task& model = task == Task{} ? written_task_ : task;
  HeldEvent event{{.code = static_cast<std::uint8_t>(model[0]), .fields = {model[1], model[2], model[3]}}};
  if (task == Task{}) event.record.fields[task_number_field(model[0])] = 0;
  out.insert(event, time);
  written_task_ = task;
}

void OpenCalls::enter_all(EventWriter& out, Ticks time) {
  const std::int64_t idle_ns = empty() && !outer_sample_ ? 0 : archive_.clock().nanoseconds(time) - now_ns_;
  if (std::optional<RunningSample>& running = sample()) running->left_ns -= idle_ns;
  now_ns_ += idle_ns;
  const auto take_up = [&](const std::optional<RunningSample>& running) {
    if (running && running->left_ns > 0) out.insert(running->event, time);
  };
  const auto write = [&](const Call& call) {
    switch_to(call.task, out, time);
    if (call.kept) out.insert(call.enter, time);
    take_up(call.sample);
  };
  const auto in_task = std::ranges::find_if(stack_, [](const Call& call) { return call.task != Task{}; });
  take_up(outer_sample_);
  std::for_each(stack_.begin(), in_task, write);
  for (const auto& [task, calls] : suspended_) std::for_each(calls.rbegin(), calls.rend(), write);
  std::for_each(in_task, stack_.end(), write);
  switch_to(task_, out, time);
}

void OpenCalls::leave_all(EventWriter& out, Ticks time) {
  written_task_ = task_;
  const auto write = [&](const Call& call) {
    switch_to(call.task, out, time);
    if (call.kept) out.insert(leave_for(call.enter), time);
  };
  const auto in_task = std::ranges::find_if(stack_, [](const Call& call) { return call.task != Task{}; });
  std::for_each(stack_.rbegin(), std::make_reverse_iterator(in_task), write);
  for (const auto& [task, calls] : suspended_) std::ranges::for_each(calls, write);
  std::for_each(std::make_reverse_iterator(in_task), stack_.rend(), write);
}

void OpenCalls::clear() {
  stack_.clear();
  suspended_.clear();
  outer_sample_.reset();
  task_ = {};
}

}  // namespace otfmill::jobs
