#pragma once

#include <cstdint>
#include <utility>

#include "record/live/clock.hpp"
#include "record/live/recording.hpp"
#include "record/live/sampler.hpp"
#include "record/live/thread_recorder.hpp"
#include "record/mpi/functions.hpp"

namespace otfmill::record {

/// While this lives, the thread's MPI calls are the recorder's own, and are not recorded.
class InsideMpi {
 public:
  InsideMpi() = default;
  InsideMpi(const InsideMpi&) = delete;
  InsideMpi& operator=(const InsideMpi&) = delete;
  ~InsideMpi() { this_thread.in_mpi = was_in_mpi_; }

 private:
  bool was_in_mpi_ = std::exchange(this_thread.in_mpi, true);
};

/// One call of an MPI function: its Enter when this is made, and its Leave when this goes. It reads the clock twice,
/// however many events lie between. A call that MPI or a callback makes inside another is not recorded.
class Call {
 public:
  explicit Call(Function function);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// For a Fortran binding that has returned without calling its C function.
  static void record_since(std::uint64_t start, Function function);

  [[nodiscard]] bool recorded() const { return thread_ != nullptr; }
  /// Whether it would have been recorded, had recording not been switched off.
  [[nodiscard]] bool paused() const;
  /// Only if it is recorded.
  [[nodiscard]] ThreadRecorder& thread() const { return *thread_; }

  /// 0 if it is not recorded.
  [[nodiscard]] std::uint64_t start() const { return start_; }
  /// Ask only after MPI has returned.
  std::uint64_t end() {
    if (end_ == 0) end_ = Clock::now();
    return end_;
  }

  /// Writes an event before MPI is called, so that it is there should the call hang.
  template <class Event>
  void announce(const Event& event) {
    announcement_ = thread_->events.mark();
    thread_->events.write(start_, event);
  }
  /// Takes that event back, since the call failed.
  void retract();

  template <class Event, class... Attributes>
  void write_at_start(const Event& event, Attributes... attributes) {
    thread_->events.write(start_, event, attributes...);
  }
  template <class Event, class... Attributes>
  void write_at_end(const Event& event, Attributes... attributes) {
    thread_->events.write(end(), event, attributes...);
  }

  void set_failed_poll(bool failed) { failed_poll_ = failed; }

 private:
  Call() = default;
  void enter(Function function, std::uint64_t start);
  void leave_failed_poll();

  EventsLock lock_;
  ThreadRecorder* thread_ = nullptr;
  RegionId region_;
  Function paused_function_ = Function::none;
  bool was_in_mpi_ = false;
  bool failed_poll_ = false;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t events_before_ = 0;
  EventStream::Mark announcement_;
};

/// Starts to fold failed polls that follow each other within so many ticks.
void fold_polls_within(std::uint64_t ticks);

}  // namespace otfmill::record
