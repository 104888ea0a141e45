#include "jobs/cut/event_writer.hpp"

#include <algorithm>

namespace otfmill::jobs {
namespace {

constexpr std::size_t unwind_distance_field = 1;

bool has_unwind_distance(const format::Record& event) {
  return detail::holds<event::CallingContextEnter>(event) || detail::holds<event::CallingContextSample>(event);
}

bool has_context(const format::Record& event) {
  return has_unwind_distance(event) || detail::holds<event::CallingContextLeave>(event);
}

/// Innermost first.
std::vector<std::uint32_t> path_of(const trace::CallingContexts& contexts, std::uint32_t index) {
  std::vector<std::uint32_t> path;
  for (; index != trace::CallingContexts::none; index = contexts.parent(index)) path.push_back(index);
  return path;
}

}  // namespace

void EventWriter::copy(const scan::EventData& event, Ticks time) {
  ++copied_[event.record.code];
  if (follows_source_ || !has_unwind_distance(event.record)) {
    write(event.record, event.attributes, time);
  } else {
    format::Record mended = event.record;
    std::uint64_t& distance = mended.fields[unwind_distance_field];
    distance = std::max(distance, least_unwind_distance(mended));
    write(mended, event.attributes, time);
  }
  follows_source_ |= has_context(event.record);
}

void EventWriter::skip(const scan::EventData& event) { follows_source_ &= !has_context(event.record); }

void EventWriter::insert(const HeldEvent& event, Ticks time) {
  format::Record record = event.record;
  if (has_unwind_distance(record)) record.fields[unwind_distance_field] = least_unwind_distance(record);
  write(record, event.attributes, time);
  follows_source_ &= !has_context(record);
}

void EventWriter::write(const format::Record& record, std::span<const AttributeValue> attributes, Ticks time) {
  out_.write(time, record, attributes);
  latest_time_ = std::max(latest_time_, time);
  if (!has_context(record)) return;
  previous_context_ = contexts_.index_of(record.fields[0]);
  if (!has_unwind_distance(record) && previous_context_ != trace::CallingContexts::none)
    previous_context_ = contexts_.parent(previous_context_);
}

/// One more than the number of frames that are newly entered.
std::uint64_t EventWriter::least_unwind_distance(const format::Record& record) const {
  const std::vector<std::uint32_t> before = path_of(contexts_, previous_context_);
  const std::vector<std::uint32_t> now = path_of(contexts_, contexts_.index_of(record.fields[0]));
  const auto entered = now.rend() - std::mismatch(now.rbegin(), now.rend(), before.rbegin(), before.rend()).first;
  return 1 + std::max<std::uint64_t>(entered, detail::holds<event::CallingContextEnter>(record) ? 1 : 0);
}

}  // namespace otfmill::jobs
