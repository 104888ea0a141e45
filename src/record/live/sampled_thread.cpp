#include "record/live/sampled_thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <sstream>

#include "record/file_system.hpp"
#include "record/live/clock.hpp"
#include "record/live/context_tree.hpp"
#include "record/live/recording.hpp"
#include "record/live/sampling_signal.hpp"
#include "record/live/thread_recorder.hpp"

namespace otfmill::record {
namespace {

timespec to_timespec(std::chrono::nanoseconds time) {
  return {time / std::chrono::seconds(1), (time % std::chrono::seconds(1)).count()};
}

/// The line of a blocked thread ends with its stack pointer and its instruction: see proc(5).
std::optional<Registers> registers_if_blocked(const std::string& line) {
  std::istringstream fields(line);
  std::string call;
  if (!(fields >> call) || call == "running") return std::nullopt;
  Registers registers;
  std::uintptr_t& pointer = registers.bases[static_cast<std::size_t>(FrameBase::rsp)];
  for (std::uintptr_t number = 0; fields >> std::hex >> number;) pointer = std::exchange(registers.instruction, number);
  return registers;
}

}  // namespace

SampledThread::SampledThread() : state_(this_thread), id_(::gettid()), bounds_(StackBounds::of_this_thread()) {
  ::pthread_getcpuclockid(::pthread_self(), &cpu_clock_);
}

bool SampledThread::start_timer(std::chrono::nanoseconds first, std::chrono::nanoseconds period) {
  sigevent event = sampling_signal::event_for(id_);
  timer_t timer{};
  if (::timer_create(cpu_clock_, &event, &timer) != 0) return false;
  timer_ = timer;
  const itimerspec times{.it_interval = to_timespec(period), .it_value = to_timespec(first)};
  return ::timer_settime(timer, 0, &times, nullptr) == 0;
}

void SampledThread::stop_timer() {
  if (timer_) ::timer_delete(*timer_);
  timer_.reset();
}

void SampledThread::hold() {
  const int holds = holds_.load(std::memory_order_relaxed);
  holds_.store(holds + 1, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (holds > 0) return;
  while (!try_lock()) ::sched_yield();
  write_queued();
}

void SampledThread::release() {
  const int holds = holds_.load(std::memory_order_relaxed) - 1;
  if (holds == 0) unlock();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  holds_.store(holds, std::memory_order_relaxed);
}

CallStack SampledThread::unwind(const Registers& registers, int own_entries) {
  if (const std::uint64_t now = ContextTree::generation(); std::exchange(generation_, now) != now)
    unwinder_.forget_rules();
  return unwinder_.unwind(registers, bounds_, own_entries);
}

[[gnu::noinline]] CallStack SampledThread::own_stack(int own_entries) {
  const Registers registers = Registers::here();
  return unwind(registers, own_entries);
}

void SampledThread::take_sample(const ucontext_t& interrupted) {
  if (holds_.load(std::memory_order_relaxed) == 0 && tracing(structure_level))
    queue_.push(Clock::now(), unwind(Registers::of(interrupted), 0));
}

void SampledThread::write_queued() {
  while (!queue_.empty()) {
    const std::uint64_t ticks = queue_.pop(popped_);
    // A thread that never uses CPU time is no location.
    if (state_.recorder == nullptr) state_.recorder = ThreadRecorder::make();
    if (state_.recorder != nullptr) state_.recorder->write_sample(ticks, popped_, sampling_timer);
  }
}

void SampledThread::write_samples() {
  if (queue_.empty() || !try_lock()) return;
  write_queued();
  unlock();
}

void SampledThread::sample_if_blocked(Unwinder& unwinder) {
  if (!tracing(structure_level) || !try_lock()) return;
  ThreadRecorder* const recorder = state_.recorder;
  const std::uint64_t events = recorder != nullptr ? recorder->events.count() : 0;
  if (std::exchange(events_at_last_look_, events) == events && events != events_when_blocked_) {
    const std::string path = "/proc/self/task/" + std::to_string(id_) + "/syscall";
    const std::string before = kernel_file(path);
    if (const std::optional<Registers> registers = registers_if_blocked(before)) {
      unwinder.forget_rules();
      const CallStack stack = unwinder.unwind(*registers, bounds_);
      const std::uint64_t ticks = Clock::now();
      if (recorder != nullptr && kernel_file(path) == before && queue_.empty()) {
        // No timer took it, so it owns the time until the next sample, however long that is.
        recorder->write_sample(ticks, stack, InterruptGeneratorId{});
        events_when_blocked_ = recorder->events.count();
      }
    }
  }
  unlock();
}

}  // namespace otfmill::record
