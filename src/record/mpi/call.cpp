#include "record/mpi/call.hpp"

#include <utility>

namespace otfmill::record {
namespace {

using Internal = Attribute<attribute_id("internal")>;
using FailedPolls = Attribute<attribute_id("failed_polls")>;

/// How a function's calls are treated. It is settled at the first, so that only the regions in use are defined.
struct alignas(8) Treatment {
  RegionId region{0};
  bool settled = false;
  bool external = false;
  bool internal = false;
};

constinit std::array<std::atomic<Treatment>, function_count> treatments{};
constinit std::atomic<std::uint64_t> poll_gap_ticks = 0;

[[gnu::noinline]] Treatment settle_treatment(Function function) {
  Recording& recording = *Recording::instance();
  const FunctionTraits& traits = traits_of(function);
  Treatment treatment{.settled = true};
  if (!recording.options().excludes(traits.family)) {
    treatment.region = recording.define_region(traits.name(), Paradigm::mpi, traits.role);
    treatment.external = treatment.region.defined() && recording.options().scope != MpiScope::internal;
    treatment.internal = treatment.region.defined() && recording.options().scope != MpiScope::external;
  }
  treatments[static_cast<std::size_t>(function)].store(treatment, std::memory_order_relaxed);
  return treatment;
}

}  // namespace

void fold_polls_within(std::uint64_t ticks) { poll_gap_ticks = ticks; }

[[gnu::noinline]] Call::Call(Function function) : was_in_mpi_(std::exchange(this_thread.in_mpi, true)) {
  if (was_in_mpi_) {
    if (Function{this_thread.awaited_function} != function) return;
    this_thread.awaited_function = 0;
  }
  if (tracing(OTFMILL_TRACE_MPI)) {
    enter(function, 0);
  } else {
    paused_function_ = function;
  }
}

[[gnu::noinline]] bool Call::paused() const {
  if (paused_function_ == Function::none) return false;
  const Recording* const recording = Recording::instance();
  if (recording == nullptr || recording->stopped()) return false;
  const Options& options = recording->options();
  return !options.excludes(traits_of(paused_function_).family) &&
         options.scope != (this_thread.internal ? MpiScope::external : MpiScope::internal);
}

[[gnu::always_inline]] inline void Call::enter(Function function, std::uint64_t start) {
  Treatment treatment = treatments[static_cast<std::size_t>(function)].load(std::memory_order_relaxed);
  if (!treatment.settled) [[unlikely]]
    treatment = settle_treatment(function);
  const bool internal = this_thread.internal;
  if (!(internal ? treatment.internal : treatment.external)) return;
  lock_.lock();
  thread_ = ThreadRecorder::current();
  if (thread_ == nullptr) return;

  region_ = treatment.region;
  start_ = start != 0 ? start : Clock::now();
  events_before_ = thread_->events.count();
  if (internal) {
    thread_->write_enter(start_, region_, Internal{1});
  } else {
    thread_->write_enter(start_, region_);
  }
}

[[gnu::noinline]] Call::~Call() {
  this_thread.in_mpi = was_in_mpi_;
  if (thread_ == nullptr) return;
  if (failed_poll_ && poll_gap_ticks.load(std::memory_order_relaxed) != 0) {
    leave_failed_poll();
  } else {
    thread_->write_leave(end(), region_);
  }
}

void Call::record_since(std::uint64_t start, Function function) {
  Call call;
  call.enter(function, start);
}

void Call::retract() {
  if (thread_->events.count() == announcement_.events + 1) thread_->events.rewind(announcement_);
}

/// The poll's Enter is written already, in case it hangs. To join the run before it, that Enter and the run's Leave
/// are taken back, and the Leave is written anew.
void Call::leave_failed_poll() {
  EventStream& events = thread_->events;
  PollRun& run = thread_->poll_run;
  const bool adjacent = run.polls > 0 && events_before_ == run.before_leave.events + 1 &&
                        events.count() == events_before_ + 1 && run.internal == this_thread.internal &&
                        start_ - run.end_ticks <= poll_gap_ticks.load(std::memory_order_relaxed);
  ThreadContexts* const contexts = thread_->contexts.get();
  const CallingContextId context = contexts != nullptr ? contexts->leave().calling_context : CallingContextId{};
  const bool joins = adjacent && events.rewind(run.before_leave);
  if (!joins)
    run = {.region = region_, .context = context, .internal = this_thread.internal, .before_leave = events.mark()};
  run.end_ticks = end();
  if (contexts == nullptr) return events.write(run.end_ticks, event::Leave{run.region}, FailedPolls{++run.polls});
  joins ? contexts->restore_context() : contexts->keep_context();
  events.write(run.end_ticks, event::CallingContextLeave{run.context}, FailedPolls{++run.polls});
}

}  // namespace otfmill::record
