#include "record/live/thread_recorder.hpp"

#include <pthread.h>

#include "record/live/clock.hpp"
#include "record/live/recording.hpp"
#include "record/live/system.hpp"

namespace otfmill::record {
namespace {

void write_program_begin(Recording& recording, EventStream& events) {
  event::ProgramBegin begin;
  for (const std::string& word : command_line()) {
    const StringId text = recording.define_string(word);
    if (begin.program_name.defined()) {
      begin.program_arguments.push_back(text);
    } else {
      begin.program_name = text;
    }
  }
  events.write_program_begin(recording.start().ticks, begin);
  if (recording.options().paused) events.write(recording.start().ticks, event::MeasurementOnOff{MeasurementMode::off});
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState this_thread;

ThreadRecorder* ThreadRecorder::begin_thread() {
  Recording* const recording = Recording::instance();
  if (recording == nullptr || this_thread.ended) return nullptr;
  // Unlike a thread_local's destructor, a key's does not run in `exit`, where MPI_Finalize may still be called.
  static const pthread_key_t thread_end = [] {
    pthread_key_t key{};
    ::pthread_key_create(&key, end_thread);
    return key;
  }();
  recording->with_files([](ProcessFiles& files) { this_thread.recorder = new ThreadRecorder(files.add_thread()); });
  ThreadRecorder* const recorder = this_thread.recorder;
  if (recorder == nullptr) return nullptr;
  ::pthread_setspecific(thread_end, recorder);
  if (recorder->events.tail().thread == 0) write_program_begin(*recording, recorder->events);
  return recorder;
}

void ThreadRecorder::end_thread(void* recorder) {
  const std::unique_ptr<ThreadRecorder> ending(static_cast<ThreadRecorder*>(recorder));
  ending->leave_to(0);
  this_thread.recorder = nullptr;
  this_thread.ended = true;
  Recording::instance()->with_files([&](ProcessFiles& files) { files.remove_thread(ending->events.tail()); });
}

std::size_t ThreadRecorder::depth_of(RegionId region) const {
  std::size_t depth = frames.size();
  while (depth > 0 && frames[depth - 1].region != region) --depth;
  return depth;
}

void ThreadRecorder::leave_to(std::size_t depth) {
  for (; frames.size() > depth; frames.pop_back()) {
    if (frames.back().recorded) events.write(Clock::now(), event::Leave{frames.back().region});
  }
}

}  // namespace otfmill::record
