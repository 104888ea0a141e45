#include "record/live/event_stream.hpp"

#include <algorithm>

#include "record/live/clock.hpp"
#include "record/live/recording.hpp"

namespace otfmill::record {
namespace {

/// Enough for the longest event with its attributes, and then for those that end the file.
constexpr std::size_t chunk_reserve_bytes = 320;

}  // namespace

EventStream::EventStream(const Tail& tail)
    : limit_(tail.chunk() + event_chunk_bytes - chunk_reserve_bytes), tail_(tail) {
  begin_chunk();
}

void EventStream::begin_chunk() {
  position_bias_ = flushed_bytes_ - reinterpret_cast<std::uintptr_t>(tail_.chunk());
  move_to(tail_.chunk() + format::chunk_header_bytes);
}

void EventStream::flush() {
  const std::uint64_t start = std::max(ticks_, Clock::now());
  format::store_chunk_header(tail_.chunk(), flushed_events_ + 1, events_);
  std::fill(cursor_, tail_.chunk() + event_chunk_bytes, format::code::end_of_chunk);
  // Once the recording has stopped, the file may be one that the finish is reading.
  const bool mapped = tail_.header->unmapped == 0;
  if (!Recording::instance()->with_files([&](ProcessFiles& files) { files.write_chunk(tail_, flushed_bytes_); }) &&
      mapped)
    tail_.detach();
  tail_.header->flushed_ticks = ticks_;
  flushed_bytes_ += event_chunk_bytes;
  flushed_events_ = events_;
  begin_chunk();
  if (tail_.header->unmapped != 0)
    Recording::instance()->with_files([&](ProcessFiles& files) { files.map_tail(tail_); });

  ticks_ = start;
  commit(format::store_event(format::store_timestamp(cursor_, start), event::BufferFlush{{Clock::now()}}));
}

void EventStream::write_sample(std::uint64_t ticks, MetricId metric, double value) {
  unsigned char* const record = stamp(ticks);
  unsigned char* end = format::store_packed(record + 2, metric.value, UINT32_MAX);
  end = format::store(format::store(end, std::uint8_t{1}), ValueType::float64);
  end = format::store_packed(end, std::bit_cast<std::uint64_t>(value), UINT64_MAX);
  record[0] = event::Metric::otf2_code;
  record[1] = static_cast<std::uint8_t>(end - record - 2);
  commit(end);
}

void EventStream::write_program_begin(std::uint64_t ticks, const event::ProgramBegin& begin) {
  format::Bytes bytes;
  format::encode_record(detail::pack(begin), bytes);
  commit(std::copy(bytes.begin(), bytes.end(), stamp(ticks)));
}

bool EventStream::rewind(const Mark& mark) {
  if (mark.position < flushed_bytes_) return false;
  events_ = mark.events;
  ticks_ = mark.ticks;
  move_to(tail_.chunk() + (mark.position - flushed_bytes_));
  return true;
}

}  // namespace otfmill::record
