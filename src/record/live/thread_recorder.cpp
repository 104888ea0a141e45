#include "record/live/thread_recorder.hpp"

#include <pthread.h>

#include "record/live/clock.hpp"
#include "record/live/recording.hpp"
#include "record/live/sampler.hpp"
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

void end_thread(void* /*state*/) {
  sampler::remove_current_thread();
  this_thread.ended = true;
  const std::unique_ptr<ThreadRecorder> ending(std::exchange(this_thread.recorder, nullptr));
  if (!ending) return;
  ending->leave_to(0);
  Recording::instance()->with_files([&](ProcessFiles& files) { files.remove_thread(ending->events.tail()); });
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState this_thread;

void watch_for_end_of_thread() {
  // Unlike a thread_local's destructor, a key's does not run in `exit`, where MPI_Finalize may still be called.
  static const pthread_key_t thread_end = [] {
    pthread_key_t key{};
    ::pthread_key_create(&key, end_thread);
    return key;
  }();
  ::pthread_setspecific(thread_end, &this_thread);
}

ThreadRecorder* ThreadRecorder::make() {
  Recording& recording = *Recording::instance();
  ThreadRecorder* recorder = nullptr;
  recording.with_files([&](ProcessFiles& files) { recorder = new ThreadRecorder(files.add_thread()); });
  if (recorder == nullptr) return nullptr;
  if (sampler::enabled) recorder->contexts = std::make_unique<ThreadContexts>();
  if (recorder->events.tail().thread == 0) write_program_begin(recording, recorder->events);
  return recorder;
}

ThreadRecorder* ThreadRecorder::begin_thread() {
  if (Recording::instance() == nullptr || this_thread.ended) return nullptr;
  this_thread.recorder = make();
  if (this_thread.recorder != nullptr) watch_for_end_of_thread();
  return this_thread.recorder;
}

event::CallingContextEnter ThreadRecorder::enter_context(RegionId region) const {
  SampledThread* const thread = this_thread.sampled;
  const int own_entries = std::exchange(this_thread.in_binding, false) ? 2 : 1;
  return contexts->enter(thread != nullptr ? thread->own_stack(own_entries) : CallStack(), region);
}

void ThreadRecorder::write_sample(std::uint64_t ticks, CallStack stack, InterruptGeneratorId cause) {
  auto sample = contexts->sample(stack);
  if (!sample) return;
  sample->interrupt_generator = cause;
  events.write(ticks, *sample);
}

std::size_t ThreadRecorder::depth_of(RegionId region) const {
  std::size_t depth = frames.size();
  while (depth > 0 && frames[depth - 1].region != region) --depth;
  return depth;
}

void ThreadRecorder::leave_to(std::size_t depth) {
  for (; frames.size() > depth; frames.pop_back()) {
    if (frames.back().recorded) write_leave(Clock::now(), frames.back().region);
  }
}

}  // namespace otfmill::record
