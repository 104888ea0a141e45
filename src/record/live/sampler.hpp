#pragma once

// Sampling in all threads of the process, under --stacks. It also hides `pthread_create`, to learn of new threads, and
// `dlclose`, to place samples before their code goes.

#include "record/live/sampled_thread.hpp"

namespace otfmill::record::sampler {

/// Whether the process records stacks.
inline bool enabled = false;

/// Call this once, before anything is recorded.
void enable();
/// The calling thread's. Null after it has ended, or if it was not known before the recording stopped.
SampledThread* current_thread();
/// Afterwards no other thread writes the calling one's events.
void remove_current_thread();

/// Both do nothing unless it is enabled.
void start();
void stop();

}  // namespace otfmill::record::sampler

namespace otfmill::record {

/// Under --stacks, a thread may use its `ThreadRecorder` only while one of these is locked.
class EventsLock {
 public:
  EventsLock() = default;
  EventsLock(const EventsLock&) = delete;
  EventsLock& operator=(const EventsLock&) = delete;
  ~EventsLock() {
    if (held_ != nullptr) [[unlikely]]
      held_->release();
  }

  void lock() {
    if (!sampler::enabled) [[likely]]
      return;
    held_ = sampler::current_thread();
    if (held_ != nullptr) held_->hold();
  }

 private:
  SampledThread* held_ = nullptr;
};

}  // namespace otfmill::record
