#include "scan/event_cursor.hpp"

#include <algorithm>
#include <functional>

#include "format/decode.hpp"

namespace otfmill::scan {

std::shared_ptr<const trace::LocalDefinitions> read_local_definitions(const trace::Archive& archive,
                                                                      const EventFile& file,
                                                                      trace::Findings& findings) {
  auto local = std::make_shared<trace::LocalDefinitions>(archive);
  return !file.has_definitions || local->read(*file.location, findings) ? local : nullptr;
}

Transition transition_of(const trace::Archive& archive, const format::Record& event) {
  const EventKind kind{event.code};
  const auto id = static_cast<std::uint32_t>(event.fields[0]);
  if (kind == EventKind::enter || kind == EventKind::leave)
    return {kind == EventKind::enter ? 1 : -1, archive.regions().index_of({id})};
  if (kind != EventKind::calling_context_enter && kind != EventKind::calling_context_leave) return {};
  const auto region = archive.regions().of({id});
  if (!region) return {};
  return {kind == EventKind::calling_context_enter ? 1 : -1, archive.regions().index_of(*region)};
}

bool keeps(const trace::Archive& archive, const trace::Filter& filter, const EventData& event) {
  if (!filter.window.contains(event.time_ns)) return false;
  if (!filter.members.is_whole() && detail::holds<event::Metric>(event.record)) {
    const auto members = archive.members().of({static_cast<std::uint32_t>(event.record.fields[0])});
    return std::any_of(members.begin(), members.end(),
                       [&](std::uint32_t member) { return filter.members.keeps(member); });
  }
  if (filter.regions.is_whole()) return true;
  const Transition transition = transition_of(archive, event.record);
  return transition.step == 0 || filter.regions.keeps(transition.region);
}

LocationCursor::LocationCursor(const trace::Archive& archive, const EventFile& file,
                               std::shared_ptr<const trace::LocalDefinitions> local, trace::Findings& findings,
                               std::size_t portion_bytes)
    : archive_(archive),
      file_(file),
      local_(std::move(local)),
      findings_(findings),
      portion_bytes_(portion_bytes),
      numbering_(file.first_chunk) {
  event_.location = file.location->id;
}

bool LocationCursor::next() {
  follows_gap_ = false;
  while (local_) {
    if (in_chunk_ && next_index_ < chunk_.frames().size()) {
      if (decode(next_index_++)) return true;
    } else if (!next_portion()) {
      local_.reset();
    }
  }
  return false;
}

bool LocationCursor::next_portion() {
  if (in_chunk_ && !chunk_.next()) end_chunk(chunk_.fault(), chunk_.events_before() + chunk_.frames().size());
  while (!in_chunk_) {
    if (file_.first_chunk >= file_.end_chunk) return false;
    const auto extent = format::chunk_extent(file_.bytes, archive_.anchor().event_chunk_bytes, file_.first_chunk++);
    chunk_.start(archive_.storage(), archive_.paths().events(event_.location), extent, portion_bytes_);
    chunk_.next();
    in_chunk_ = true;
    if (const auto fault = numbering_.begin(chunk_)) end_chunk(fault, 0);
  }
  next_index_ = 0;
  next_attribute_list_ = 0;
  times_.resize(chunk_.frames().size());
  trace::convert_times(chunk_.frames().ticks, local_->correction(), archive_.clock(), trace::TimeUnit::nanoseconds,
                       times_.data());
  return true;
}

void LocationCursor::end_chunk(const std::optional<format::Fault>& fault, std::uint64_t sound_events) {
  if (fault)
    trace::report_damage(event_damage(chunk_, *fault, numbering_.position() + sound_events), archive_.salvage(),
                         findings_);
  numbering_.end(chunk_, !fault);
  follows_gap_ |= fault.has_value();
  in_chunk_ = false;
}

/// Returns false if the event is of an unknown kind, or malformed.
bool LocationCursor::decode(std::size_t index) {
  const format::EventFrames& frames = chunk_.frames();
  const format::RecordType* type = format::find_record_type(format::Section::event, frames.codes[index]);
  const bool has_attributes = next_attribute_list_ < frames.attribute_lists.size() &&
                              frames.attribute_lists[next_attribute_list_].event == index;
  try {
    event_.attributes.clear();
    if (has_attributes) {
      format::ByteReader reader = chunk_.reader_at(frames.attribute_lists[next_attribute_list_++].offset);
      format::decode_attribute_list(reader, event_.attributes);
    }
    if (type == nullptr) {
      findings_.add(trace::Anomaly::unknown_record, event_.location, times_[index]);
      return false;
    }
    if (const EventKind kind{type->code}; kind == EventKind::enter || kind == EventKind::leave) {
      event_.record.code = type->code;
      event_.record.fields = {frames.operands[index]};
      event_.record.items.clear();
    } else {
      format::ByteReader reader = chunk_.reader_at(frames.operands[index]);
      format::decode_record(*type, reader, event_.record);
    }
  } catch (const format::Malformed& malformed) {
    chunk_.fail_at(index, malformed);
    return false;
  }
  local_->make_global(*type, event_.record);
  local_->make_global(event_.attributes);
  event_.position = numbering_.position() + chunk_.events_before() + index;
  event_.ticks = local_->correction().correct(frames.ticks[index]);
  event_.time_ns = times_[index];
  return true;
}

MergedCursor::MergedCursor(ScanPlan plan) : plan_(std::move(plan)) {
  constexpr std::size_t all_portions = std::size_t{32} << 20;
  const std::size_t portion =
      std::clamp<std::size_t>(all_portions / std::max<std::size_t>(plan_.files.size(), 1), 2048, 256 << 10);
  for (const EventFile& file : plan_.files) {
    auto local = read_local_definitions(plan_.archive, file, plan_.findings);
    cursors_.push_back(
        std::make_unique<LocationCursor>(plan_.archive, file, std::move(local), plan_.findings, portion));
    advance(cursors_.size() - 1);
  }
}

void MergedCursor::advance(std::size_t cursor) {
  while (cursors_[cursor]->next()) {
    if (!keeps(plan_.archive, plan_.filter, cursors_[cursor]->event())) continue;
    heap_.push_back({cursors_[cursor]->event().ticks, cursor});
    std::push_heap(heap_.begin(), heap_.end(), std::greater());
    return;
  }
  cursors_[cursor].reset();
}

const EventData* MergedCursor::next() {
  if (current_) advance(*std::exchange(current_, std::nullopt));
  if (heap_.empty()) return nullptr;
  std::pop_heap(heap_.begin(), heap_.end(), std::greater());
  current_ = heap_.back().cursor;
  heap_.pop_back();
  return &cursors_[*current_]->event();
}

}  // namespace otfmill::scan
