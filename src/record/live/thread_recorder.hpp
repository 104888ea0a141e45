#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "otfmill/record.h"
#include "record/live/event_stream.hpp"
#include "record/live/message_ids.hpp"
#include "record/live/thread_contexts.hpp"

namespace otfmill::record {

class SampledThread;

/// The run of failed polls that a thread's events end with, if they do.
struct PollRun {
  RegionId region;
  CallingContextId context;
  bool internal = false;
  std::uint64_t polls = 0;
  std::uint64_t end_ticks = 0;
  EventStream::Mark before_leave;
};

/// One location: a thread's events, and the regions of the program's own that it has open.
class ThreadRecorder {
 public:
  struct Frame {
    RegionId region;
    bool recorded = false;        ///< Its Enter was written, so its Leave must be.
    otfmill_message message = 0;  ///< That of the innermost handler, here or further out.
  };

  /// Makes it at the first call. Null if that fails, or after the thread has ended.
  static ThreadRecorder* current();
  /// For any thread. Null if that fails.
  static ThreadRecorder* make();

  /// These write calling-context events under --stacks, and plain ones otherwise.
  template <class... Attributes>
  [[gnu::always_inline]] void write_enter(std::uint64_t ticks, RegionId region, Attributes... attributes) {
    if (contexts) [[unlikely]]
      return write_out_of_line(ticks, enter_context(region), attributes...);
    events.write(ticks, event::Enter{region}, attributes...);
  }
  template <class... Attributes>
  [[gnu::always_inline]] void write_leave(std::uint64_t ticks, RegionId region, Attributes... attributes) {
    if (contexts) [[unlikely]]
      return write_out_of_line(ticks, contexts->leave(), attributes...);
    events.write(ticks, event::Leave{region}, attributes...);
  }
  void write_sample(std::uint64_t ticks, CallStack stack, InterruptGeneratorId cause);

  [[nodiscard]] otfmill_message running_message() const { return frames.empty() ? 0 : frames.back().message; }
  /// The depth at which the region is open, counted from 1, or 0.
  [[nodiscard]] std::size_t depth_of(RegionId region) const;
  /// Ends regions until `depth` are left.
  void leave_to(std::size_t depth);

  /// Unique in the process, since another thread may complete the request.
  std::uint64_t new_request_id() { return std::uint64_t{events.tail().thread} << 40 | ++requests_; }

  EventStream events;
  std::unique_ptr<ThreadContexts> contexts;  ///< Under --stacks.
  std::vector<Frame> frames;
  MessageIds message_ids;
  PollRun poll_run;

 private:
  explicit ThreadRecorder(const Tail& tail) : events(tail) {}
  static ThreadRecorder* begin_thread();
  [[nodiscard]] event::CallingContextEnter enter_context(RegionId region) const;
  [[gnu::noinline]] void write_out_of_line(std::uint64_t ticks, auto event, auto... attributes) {
    events.write(ticks, event, attributes...);
  }

  std::uint64_t requests_ = 0;
};

struct ThreadState {
  ThreadRecorder* recorder = nullptr;
  SampledThread* sampled = nullptr;
  /// The MPI function that a Fortran binding was called for and has yet to call, or 0.
  std::uint16_t awaited_function = 0;
  bool in_binding = false;  ///< A Fortran binding lies between the program and this library's C wrapper.
  bool in_mpi = false;
  bool internal = false;
  bool ended = false;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadState this_thread;

/// Sees to it that the calling thread's files and timer are closed when it ends.
void watch_for_end_of_thread();

inline ThreadRecorder* ThreadRecorder::current() {
  if (this_thread.recorder != nullptr) [[likely]]
    return this_thread.recorder;
  return begin_thread();
}

}  // namespace otfmill::record
