#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <optional>
#include <vector>

#include "record/live/sample_queue.hpp"
#include "record/unwind/unwinder.hpp"

namespace otfmill::record {

struct ThreadState;

/// One thread under --stacks. Its signal handler only queues samples. The thread writes them before its next event, or
/// else the sampler's thread does; so whoever writes its events must hold it.
class SampledThread {
 public:
  /// For the calling thread.
  SampledThread();
  SampledThread(const SampledThread&) = delete;
  SampledThread& operator=(const SampledThread&) = delete;
  ~SampledThread() { stop_timer(); }

  /// Returns false if the system has no timer left.
  bool start_timer(std::chrono::nanoseconds first, std::chrono::nanoseconds period);
  void stop_timer();

  // Only for the thread itself.

  /// These nest. No samples are taken between them.
  void hold();
  void release();
  /// While it is held. See `Unwinder::unwind`.
  CallStack own_stack(int own_entries);
  /// Async-signal-safe.
  void take_sample(const ucontext_t& interrupted);

  // For any thread. They do nothing while it is held.

  void write_samples();
  /// A thread that is blocked uses no CPU time, so its timer cannot show where it hangs. This writes one sample of it
  /// if it has had no event since the last call.
  void sample_if_blocked(Unwinder& unwinder);

 private:
  bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }
  void unlock() { locked_.store(false, std::memory_order_release); }
  void write_queued();
  CallStack unwind(const Registers& registers, int own_entries);

  ThreadState& state_;
  pid_t id_;
  clockid_t cpu_clock_{};
  StackBounds bounds_;
  std::optional<timer_t> timer_;

  std::atomic<int> holds_ = 0;
  std::atomic<bool> locked_ = false;
  std::uint64_t events_at_last_look_ = 0;
  std::uint64_t events_when_blocked_ = 0;
  std::vector<StackFrame> popped_;

  std::uint64_t generation_ = 0;
  Unwinder unwinder_;
  SampleQueue queue_;
};

}  // namespace otfmill::record
