#include "record/live/sampler.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <mutex>
#include <set>

#include "record/live/context_tree.hpp"
#include "record/live/hidden_function.hpp"
#include "record/live/recording.hpp"
#include "record/live/sampling_signal.hpp"
#include "record/live/system.hpp"
#include "record/live/thread_recorder.hpp"

namespace otfmill::record::sampler {
namespace {

using std::chrono::nanoseconds;

/// A run that is killed loses the samples of so long at most.
constexpr std::chrono::milliseconds visit_period{50};
constexpr int visits_between_looks_at_blocked = 10;

/// The kernel looks at a thread's CPU timers once in each tick of its scheduler.
nanoseconds kernel_tick() {
  timespec resolution{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return nanoseconds(resolution.tv_nsec);
}

class SampledThreads {
 public:
  void add(SampledThread* thread) {
    const std::lock_guard lock(mutex_);
    threads_.insert(thread);
    if (period_) start_timer(*thread);
  }

  void remove(SampledThread* thread) {
    const std::lock_guard lock(mutex_);
    threads_.erase(thread);
  }

  void start(nanoseconds period) {
    const std::lock_guard lock(mutex_);
    period_ = period;
    for (SampledThread* const thread : threads_) start_timer(*thread);
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    period_.reset();
    for (SampledThread* const thread : threads_) {
      thread->stop_timer();
      thread->write_samples();
    }
  }

  /// Returns false once sampling has stopped.
  bool write_samples(Unwinder* for_blocked = nullptr) {
    const std::lock_guard lock(mutex_);
    if (!period_) return false;
    for (SampledThread* const thread : threads_) {
      thread->write_samples();
      if (for_blocked != nullptr) thread->sample_if_blocked(*for_blocked);
    }
    return true;
  }

 private:
  /// The first sample comes at another tick of the period for each, so that short-lived threads get their share.
  void start_timer(SampledThread& thread) {
    const nanoseconds first = nanoseconds(1) + timers_started_++ % (*period_ / kernel_tick()) * kernel_tick();
    if (!thread.start_timer(first, *period_) && !std::exchange(has_warned_, true))
      warn("rank " + std::to_string(Recording::instance()->rank()) +
           " cannot make a timer, so some of its threads are not sampled; see `ulimit -i`");
  }

  std::mutex mutex_;
  std::set<SampledThread*> threads_;
  std::optional<nanoseconds> period_;
  std::int64_t timers_started_ = 0;
  bool has_warned_ = false;
};

constinit SampledThreads* threads = nullptr;

/// A child of `fork` has neither the other threads nor any timer.
void forget_threads() {
  this_thread.sampled = nullptr;
  threads = new SampledThreads;
}

bool is_active() { return enabled && !Recording::instance()->stopped(); }

void on_timer(const ucontext_t& interrupted) {
  if (SampledThread* const thread = this_thread.sampled) thread->take_sample(interrupted);
}

nanoseconds choose_period(Recording& recording) {
  const std::uint32_t asked = recording.options().stack_rate;
  const nanoseconds period = nanoseconds(std::chrono::seconds(1)) / (asked != 0 ? asked : default_stack_rate);
  if (asked != 0 && period < kernel_tick() && recording.rank() == 0) {
    warn("this kernel can sample a thread only " + std::to_string(std::chrono::seconds(1) / kernel_tick()) +
         " times a second, so that is the rate");
  }
  return std::max(period, kernel_tick());
}

using ThreadFunction = void* (*)(void*);
constinit HiddenFunction<int(pthread_t*, const pthread_attr_t*, ThreadFunction, void*)> real_pthread_create(
    "pthread_create");
constinit HiddenFunction<int(void*)> real_dlclose("dlclose");

struct ThreadStart {
  ThreadFunction function;
  void* argument;
};

void* run_sampled(void* given) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(given));
  current_thread();
  return start.function(start.argument);
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, ThreadFunction function, void* argument) {
  Recording::instance();  // Libraries such as OpenBLAS start threads before the recorder's constructor has run.
  // A thread that starts inside an MPI call is MPI's, or the recorder's.
  if (!is_active() || this_thread.in_mpi) return real_pthread_create.get()(thread, attributes, function, argument);
  auto* const start = new (std::nothrow) ThreadStart{function, argument};
  const int error = start != nullptr ? real_pthread_create.get()(thread, attributes, run_sampled, start) : EAGAIN;
  if (error != 0) delete start;
  return error;
}

int close_library(void* library) {
  // Until the first event a child of `fork` may go on to record, so no lock must be held that it could inherit.
  if (!is_active() || !Recording::instance()->has_begun()) return real_dlclose.get()(library);
  ContextTree::instance().note_libraries();
  const int result = real_dlclose.get()(library);
  threads->write_samples();
  ContextTree::instance().note_libraries();
  return result;
}

}  // namespace

void enable() {
  forget_threads();
  ::pthread_atfork(nullptr, nullptr, forget_threads);
  sampling_signal::keep_unblocked();
  enabled = true;
}

SampledThread* current_thread() {
  if (this_thread.sampled != nullptr || this_thread.ended || !is_active()) return this_thread.sampled;
  auto* const thread = new SampledThread;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.sampled = thread;
  watch_for_end_of_thread();
  sampling_signal::unblock_in_this_thread();
  threads->add(thread);
  return thread;
}

void remove_current_thread() {
  const std::unique_ptr<SampledThread> thread(std::exchange(this_thread.sampled, nullptr));
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!thread) return;
  threads->remove(thread.get());
  thread->write_samples();
}

void start() {
  if (!is_active()) return;
  Recording& recording = *Recording::instance();
  const nanoseconds period = choose_period(recording);
  recording.append({JournalEntry::Kind::sampling, {period.count()}});
  EventsLock lock;
  lock.lock();
  // Even if MPI_Init is left out, its thread is the process's first.
  ThreadRecorder::current();
  sampling_signal::install(on_timer);
  threads->start(period);
  repeat_in_background(visit_period, [unwinder = std::make_shared<Unwinder>(), visits = 0U]() mutable {
    if (!is_active()) threads->stop();
    return threads->write_samples(++visits % visits_between_looks_at_blocked == 0 ? unwinder.get() : nullptr);
  });
}

void stop() {
  if (enabled) threads->stop();
}

}  // namespace otfmill::record::sampler

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
  return otfmill::record::sampler::create_thread(thread, attributes, function, argument);
}

int dlclose(void* library) noexcept { return otfmill::record::sampler::close_library(library); }
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
