// The functions behind otfmill/record.h. A handle is an id plus one, so that 0 is the undefined id.

#include "format/active_message_encoding.hpp"
#include "record/live/clock.hpp"
#include "record/live/recording.hpp"
#include "record/live/sampler.hpp"
#include "record/live/thread_recorder.hpp"

namespace otfmill::record {
namespace {

namespace names = format::active_message;

using MessageAttribute = Attribute<attribute_id(names::attribute::id)>;
using Handler = Attribute<attribute_id(names::attribute::handler)>;
using MessageBytes = Attribute<attribute_id(names::attribute::bytes)>;
using Destination = Attribute<attribute_id(names::attribute::destination)>;
using Parent = Attribute<attribute_id(names::attribute::parent)>;
using Next = Attribute<attribute_id(names::attribute::next)>;
using Messages = Attribute<attribute_id(names::attribute::messages)>;
using Sent = Attribute<attribute_id(names::attribute::sent)>;
using Handled = Attribute<attribute_id(names::attribute::handled)>;
using PendingBytes = Attribute<attribute_id(names::attribute::pending_bytes)>;

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

ThreadRecorder* thread_if(unsigned levels) { return tracing(levels) ? ThreadRecorder::current() : nullptr; }

/// A region that begins while recording is off is still noted, or its end might be taken for that of an outer one.
template <class... Attributes>
void enter(unsigned level, RegionId region, Attributes... attributes) {
  const bool recorded = tracing(level);
  ThreadRecorder* const thread = recorded ? ThreadRecorder::current() : this_thread.recorder;
  if (thread == nullptr || !region.defined()) return;
  thread->frames.push_back({region, recorded, thread->running_message()});
  if (recorded) thread->write_enter(Clock::now(), region, attributes...);
}

otfmill_region define_region(const char* name) {
  return Recording::instance()->define_region(text_or_empty(name), Paradigm::user, RegionRole::code).value + 1;
}

void region_begin(otfmill_region region) { enter(structure_level, {region - 1}); }

void region_end(otfmill_region region) {
  ThreadRecorder* const thread = this_thread.recorder;
  if (thread == nullptr) return;
  if (const std::size_t depth = thread->depth_of({region - 1}); depth > 0) thread->leave_to(depth - 1);
}

otfmill_counter define_counter(const char* name, const char* unit) {
  return Recording::instance()->define_counter(text_or_empty(name), text_or_empty(unit)).value + 1;
}

void counter_set(otfmill_counter counter, double value) {
  ThreadRecorder* const thread = thread_if(structure_level);
  if (thread != nullptr && counter != 0) thread->events.write_sample(Clock::now(), {counter - 1}, value);
}

void note(const char* text) {
  ThreadRecorder* const thread = thread_if(structure_level);
  if (thread == nullptr) return;
  const std::uint64_t now = Clock::now();
  const StringId string = Recording::instance()->define_string(text_or_empty(text));
  if (string.defined()) thread->events.write(now, event::ParameterString{parameter_id("note"), string});
}

void set_recording(int on) {
  Recording* const recording = Recording::instance();
  if (recording == nullptr || !recording->set_paused(on == 0)) return;
  if (ThreadRecorder* const thread = ThreadRecorder::current())
    thread->events.write(Clock::now(), event::MeasurementOnOff{on != 0 ? MeasurementMode::on : MeasurementMode::off});
}

void set_levels(unsigned levels, int on) { Recording::instance()->set_levels(levels, on != 0); }

int set_internal(int internal) { return std::exchange(this_thread.internal, internal != 0) ? 1 : 0; }

otfmill_message message_issue(int destination, std::uint64_t bytes, otfmill_region handler) {
  ThreadRecorder* const thread = ThreadRecorder::current();
  if (thread == nullptr || handler == 0) return 0;
  otfmill_message id = thread->message_ids.next();
  if (id == 0 || !tracing(OTFMILL_TRACE_ASYNC)) return id;
  id |= issue_recorded_bit;

  const std::uint64_t now = Clock::now();
  const auto write = [&](auto... attributes) {
    const event::ParameterUnsignedInt issue{parameter_id(names::parameter::issued), id};
    if (const otfmill_message parent = thread->running_message(); parent != 0) {
      thread->events.write(now, issue, Handler{handler - 1}, MessageBytes{bytes}, attributes..., Parent{parent});
    } else {
      thread->events.write(now, issue, Handler{handler - 1}, MessageBytes{bytes}, attributes...);
    }
  };
  if (destination < 0) {
    write();
  } else {
    write(Destination{static_cast<std::uint32_t>(destination)});
  }
  return id;
}

void message_forward(otfmill_message message, int next) {
  if (message == 0) return;
  if (ThreadRecorder* const thread = ThreadRecorder::current()) {
    const event::ParameterUnsignedInt forward{parameter_id(names::parameter::forwarded), message};
    thread->events.write(Clock::now(), forward, Next{static_cast<std::uint32_t>(next)});
  }
}

/// Returns the depth of the run's frame.
unsigned handler_begin(otfmill_message message, otfmill_region handler) {
  const bool recorded = (message & issue_recorded_bit) != 0 && handler != 0;
  ThreadRecorder* const thread = recorded ? ThreadRecorder::current() : this_thread.recorder;
  // An untraced handler matters only inside a traced one, which is not the parent of what it issues.
  if (thread == nullptr || (!recorded && thread->running_message() == 0)) return 0;
  const RegionId region{handler - 1};
  thread->frames.push_back({region, recorded, recorded ? message : 0});
  if (recorded) thread->write_enter(Clock::now(), region, MessageAttribute{message});
  return static_cast<unsigned>(thread->frames.size());
}

void handler_end(unsigned run) {
  if (ThreadRecorder* const thread = this_thread.recorder) thread->leave_to(run - 1);
}

void buffer_flush(int destination, std::uint64_t bytes, std::uint64_t messages) {
  if (ThreadRecorder* const thread = ThreadRecorder::current()) {
    const event::ParameterUnsignedInt flush{parameter_id(names::parameter::flushed), bytes};
    thread->events.write(Clock::now(), flush, Destination{static_cast<std::uint32_t>(destination)}, Messages{messages});
  }
}

RegionId barrier_region() {
  static const RegionId region =
      Recording::instance()->define_region(names::barrier_region, Paradigm::user, RegionRole::barrier);
  return region;
}

void barrier_begin(std::uint64_t sent, std::uint64_t handled, std::uint64_t pending_bytes) {
  enter(OTFMILL_TRACE_ASYNC, barrier_region(), Sent{sent}, Handled{handled}, PendingBytes{pending_bytes});
}

void barrier_end(std::uint64_t sent, std::uint64_t handled, std::uint64_t pending_bytes) {
  ThreadRecorder* const thread = this_thread.recorder;
  const std::size_t depth = thread != nullptr ? thread->depth_of(barrier_region()) : 0;
  if (depth == 0) return;
  thread->leave_to(depth);
  if (thread->frames.back().recorded)
    thread->write_leave(Clock::now(), barrier_region(), Sent{sent}, Handled{handled}, PendingBytes{pending_bytes});
  thread->frames.pop_back();
}

template <auto function, class Result, class... Arguments>
void lock_in(Result (*&entry)(Arguments...)) {
  entry = [](Arguments... arguments) {
    EventsLock lock;
    lock.lock();
    return function(arguments...);
  };
}

}  // namespace

constinit otfmill_recorder_v1 api_table = {
    .levels = 0,
    .define_region = define_region,
    .region_begin = region_begin,
    .region_end = region_end,
    .define_counter = define_counter,
    .counter_set = counter_set,
    .note = note,
    .set_recording = set_recording,
    .set_levels = set_levels,
    .set_internal = set_internal,
    .message_issue = message_issue,
    .message_forward = message_forward,
    .handler_begin = handler_begin,
    .handler_end = handler_end,
    .buffer_flush = buffer_flush,
    .barrier_begin = barrier_begin,
    .barrier_end = barrier_end,
};

void lock_events_in_api() {
  lock_in<region_begin>(api_table.region_begin);
  lock_in<region_end>(api_table.region_end);
  lock_in<counter_set>(api_table.counter_set);
  lock_in<note>(api_table.note);
  lock_in<set_recording>(api_table.set_recording);
  lock_in<message_issue>(api_table.message_issue);
  lock_in<message_forward>(api_table.message_forward);
  lock_in<handler_begin>(api_table.handler_begin);
  lock_in<handler_end>(api_table.handler_end);
  lock_in<buffer_flush>(api_table.buffer_flush);
  lock_in<barrier_begin>(api_table.barrier_begin);
  lock_in<barrier_end>(api_table.barrier_end);
}

extern "C" [[gnu::visibility("default")]] const otfmill_recorder_v1* otfmill_find_recorder_v1() {
  return Recording::instance() != nullptr ? &api_table : nullptr;
}

}  // namespace otfmill::record
