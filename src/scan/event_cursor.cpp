#include "scan/event_cursor.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "format/decode.hpp"

namespace otfmill::scan {

Transition transition_of(const trace::Archive& archive, const format::Record& event) {
  const EventKind kind{event.code};
  const auto id = static_cast<std::uint32_t>(event.fields[0]);
  if (kind == EventKind::enter || kind == EventKind::leave)
    return {kind == EventKind::enter ? 1 : -1, archive.regions().index_of({id})};
  if (kind != EventKind::calling_context_enter && kind != EventKind::calling_context_leave) return {};
  const std::uint32_t context = archive.calling_contexts().index_of(id);
  if (context == trace::CallingContexts::none) return {};
  return {kind == EventKind::calling_context_enter ? 1 : -1, archive.calling_contexts().region(context)};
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

bool EventReader::read(const format::ChunkReader& chunk, const trace::LocalDefinitions& local, std::size_t index) {
  const format::EventFrames& frames = chunk.frames();
  event.attributes.clear();
  if (next_attribute_list_ < frames.attribute_lists.size() &&
      frames.attribute_lists[next_attribute_list_].event == index) {
    format::ByteReader reader = chunk.reader_at(frames.attribute_lists[next_attribute_list_++].offset);
    format::decode_attribute_list(reader, event.attributes);
    local.make_global(event.attributes);
  }
  const format::RecordType* type = format::find_record_type(format::Section::event, frames.codes[index]);
  if (type == nullptr) return false;
  if (const EventKind kind{type->code}; kind == EventKind::enter || kind == EventKind::leave) {
    event.record.code = type->code;
    event.record.fields = {local.global_id(IdSpace::region, frames.operands[index])};
    event.record.items.clear();
  } else {
    format::ByteReader reader = chunk.reader_at(frames.operands[index]);
    format::decode_record(*type, reader, event.record);
    local.make_global(*type, event.record);
  }
  event.ticks = local.correction().correct(frames.ticks[index]);
  return true;
}

const EventData* PieceEvents::next() {
  while (next_index_ < piece_.size()) {
    const std::size_t index = next_index_++;
    reader_.event.position = piece_.first_event + index;
    reader_.event.time_ns = piece_.times[index];
    try {
      if (reader_.read(*piece_.bytes, *piece_.local, index)) return &reader_.event;
    } catch (const format::Malformed& malformed) {
      trace::refuse(std::array{trace::Damage{piece_.bytes->path(), piece_.bytes->extent().fault(malformed), ""}});
    }
  }
  return nullptr;
}

LocationCursor::LocationCursor(const trace::Archive& archive, const EventFile& file, trace::Findings& findings,
                               std::size_t portion_bytes)
    : archive_(archive),
      file_(file),
      local_(archive),
      findings_(findings),
      portion_bytes_(portion_bytes),
      numbering_(file.first_chunk) {
  reader_.event.location = file.location->id;
  if (file.has_definitions && !local_.read(*file.location, findings)) file_.first_chunk = file_.end_chunk;
}

bool LocationCursor::next() {
  do {
    while (in_chunk_ && next_index_ < chunk_.frames().size()) {
      if (decode(next_index_++)) return true;
    }
  } while (next_portion());
  return false;
}

bool LocationCursor::next_portion() {
  if (in_chunk_ && !chunk_.next()) end_chunk(chunk_.fault(), chunk_.events_before() + chunk_.frames().size());
  while (!in_chunk_) {
    if (file_.first_chunk >= file_.end_chunk) return false;
    // Portions keep the memory small here, so a chunk is read whole, with all its slices.
    const SliceGrid grid(archive_, file_.bytes);
    const format::ChunkExtent extent = grid.chunk_of(file_.first_chunk);
    file_.first_chunk += grid.per_chunk();
    chunk_.start(archive_.storage(), archive_.paths().events(file_.location->id), extent, portion_bytes_);
    chunk_.next();
    in_chunk_ = true;
    if (const auto fault = numbering_.begin(chunk_)) end_chunk(fault, 0);
  }
  next_index_ = 0;
  reader_.restart();
  times_.resize(chunk_.frames().size());
  trace::convert_times(chunk_.frames().ticks, local_.correction(), archive_.clock(), trace::TimeUnit::nanoseconds,
                       times_.data());
  return true;
}

void LocationCursor::end_chunk(const std::optional<format::Fault>& fault, std::uint64_t sound_events) {
  if (fault)
    trace::report_damage(event_damage(chunk_, *fault, numbering_.position() + sound_events), archive_.salvage(),
                         findings_);
  numbering_.end(chunk_, !fault);

  in_chunk_ = false;
}

/// Returns false if the event is of an unknown kind, or malformed.
bool LocationCursor::decode(std::size_t index) {
  reader_.event.position = numbering_.position() + chunk_.events_before() + index;
  reader_.event.time_ns = times_[index];
  try {
    if (reader_.read(chunk_, local_, index)) return true;
    findings_.add(trace::Anomaly::unknown_record, file_.location->id, times_[index]);
  } catch (const format::Malformed& malformed) {
    chunk_.fail_at(index, malformed);
  }
  return false;
}

MergedCursor::MergedCursor(const trace::Archive& archive, trace::Filter filter)
    : archive_(archive), filter_(std::move(filter)), findings_(archive.findings()) {
  constexpr std::size_t all_portions = std::size_t{32} << 20;
  std::vector<EventFile> files = find_event_files(archive, only_selected(archive, filter_), 1, findings_);
  const std::size_t portion =
      std::clamp<std::size_t>(all_portions / std::max<std::size_t>(files.size(), 1), 2048, 256 << 10);
  for (EventFile& file : files) {
    skip_chunks_outside(archive, filter_.window, file);
    cursors_.push_back(std::make_unique<LocationCursor>(archive, file, findings_, portion));
    advance(cursors_.size() - 1);
  }
}

void MergedCursor::advance(std::size_t cursor) {
  while (cursors_[cursor]->next()) {
    if (!keeps(archive_, filter_, cursors_[cursor]->event())) continue;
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
