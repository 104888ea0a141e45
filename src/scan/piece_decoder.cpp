#include "scan/piece_decoder.hpp"

#include <algorithm>

#include "base/memo.hpp"
#include "format/decode.hpp"
#include "format/vectorised.hpp"

namespace otfmill::scan {
namespace {

/// Sets the steps, and the regions that the table has. Returns false if some Enter or Leave needs a closer look.
OTFMILL_VECTORISED bool look_up_regions(const std::uint8_t* __restrict codes, const std::uint32_t* __restrict operands,
                                        std::size_t count, std::span<const std::uint32_t> table,
                                        std::int8_t* __restrict steps, std::uint32_t* __restrict regions) {
  constexpr auto enter = static_cast<std::uint8_t>(EventKind::enter);
  constexpr auto leave = static_cast<std::uint8_t>(EventKind::leave);
  for (std::size_t i = 0; i < count; ++i)
    steps[i] = static_cast<std::int8_t>(int{codes[i] == enter} - int{codes[i] == leave});
  if (table.empty()) return false;
  const auto last = static_cast<std::uint32_t>(table.size() - 1);
  for (std::size_t i = 0; i < count; ++i) regions[i] = table[std::min(operands[i], last)];
  std::uint32_t unknown = 0;
  for (std::size_t i = 0; i < count; ++i) {
    unknown |= std::uint32_t{steps[i] != 0} &
               (std::uint32_t{operands[i] > last} | std::uint32_t{regions[i] == base::IdIndex<>::absent});
  }
  return unknown == 0;
}

OTFMILL_VECTORISED std::size_t count_backward_steps(std::span<const std::uint64_t> ticks) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < ticks.size(); ++i) count += ticks[i] < ticks[i - 1] ? 1 : 0;
  return count;
}

/// A table, because the types of a sample's members follow no order that a branch could predict.
constexpr std::array<ValueType, 256> sample_types = [] {
  std::array<ValueType, 256> types{};
  types.fill(ValueType::uint64);
  for (const ValueType kept : {ValueType::float64, ValueType::int64}) types[static_cast<std::size_t>(kept)] = kept;
  return types;
}();

/// The fast path for a Metric event's values, which checks the record's end only once. `bytes` must reach as far as
/// the longest values would. Returns how many bytes they take, or more than any record has if one is unusual.
std::size_t read_samples(const unsigned char* bytes, std::uint32_t event, MetricId metric,
                         std::span<const std::uint32_t> members, Sample* __restrict sample) {
  const unsigned char* next = bytes;
  for (const std::uint32_t member : members) {
    const std::size_t size = next[1];
    if (size > sizeof(std::uint64_t)) [[unlikely]]
      return SIZE_MAX;
    *sample++ = {event, metric.value, member, sample_types[next[0]],
                 format::load<std::uint64_t>(next + 2) & format::low_bytes[size]};
    next += 2 + size;
  }
  return static_cast<std::size_t>(next - bytes);
}

struct GlobalId {
  std::uint64_t id;
  bool defined;
};

/// What pairing and the owners of time depend on.
EventKinds kinds_for(CallDetail calls, OwnerDetail owners) {
  using enum EventKind;
  EventKinds kinds{calling_context_enter, calling_context_leave, buffer_flush};
  if (calls != CallDetail::none) {
    kinds |= EventKinds{thread_task_switch, thread_task_complete, omp_task_switch,
                        omp_task_complete,  thread_team_begin,    thread_team_end};
  }
  if (owners != OwnerDetail::none) kinds |= EventKinds{calling_context_sample};
  return kinds;
}

}  // namespace

void PieceDecoder::read(const trace::Location& location, SliceReader& file, std::uint64_t chunk,
                        std::size_t most_bytes) {
  piece_.location = &location;
  piece_.bytes = &chunk_;
  piece_.chunk = chunk;
  file.read(chunk, most_bytes, chunk_);
}

void PieceDecoder::decode(const trace::LocalDefinitions& local, const Contents& contents) {
  const format::EventFrames& frames = chunk_.frames();
  piece_.local = &local;
  piece_.times.resize(frames.size());
  trace::convert_times(frames.ticks, local.correction(), archive_.clock(), options_.unit, piece_.times.data());
  while (true) {
    try {
      return decode_events(contents);
    } catch (const MalformedEvent& malformed) {
      // Each try ends the chunk earlier, until what is left is sound.
      chunk_.fail_at(malformed.event, malformed.cause);
      piece_.times.resize(frames.size());
    }
  }
}

void PieceDecoder::drop_events() {
  piece_.codes = {};
  piece_.times.clear();
  piece_.steps.clear();
  piece_.regions.clear();
  piece_.samples.clear();
  piece_.others.clear();
  piece_.attributes.clear();
  piece_.findings = {};
}

void PieceDecoder::decode_events(const Contents& contents) {
  const format::EventFrames& frames = chunk_.frames();
  piece_.codes = frames.codes;
  piece_.findings = {};
  piece_.samples.clear();
  piece_.attributes.clear();
  piece_.in_time_order = count_backward_steps(frames.ticks) == 0;
  outside_window_ =
      piece_.in_time_order && piece_.size() > 0 && !contents.window.overlaps(piece_.times[0], piece_.times.back());
  find_regions();

  EventKinds kinds = kinds_for(contents.calls, contents.owners);
  if (!outside_window_) kinds |= contents.events;
  kinds.set(static_cast<std::size_t>(EventKind::metric), contents.samples && !outside_window_);
  columns_.decode(chunk_, kinds, piece_.others);
  for (const EventKind kind : piece_.others.kinds)
    make_global(*format::find_record_type(format::Section::event, detail::to_bits(kind)), piece_.others.of(kind));
  for (const std::uint32_t event : columns_.unknown)
    anomalies_.add(trace::Anomaly::unknown_record, piece_.times[event]);
  follow_contexts(EventKind::calling_context_enter, 1);
  follow_contexts(EventKind::calling_context_leave, -1);
  decode_samples();
  if (contents.attributes && !outside_window_) decode_attributes();

  if (options_.visible_regions.is_whole()) return;
  for (std::size_t i = 0; i < piece_.size(); ++i) {
    if (piece_.steps[i] != 0 && !options_.visible_regions.keeps(piece_.regions[i])) piece_.steps[i] = 0;
  }
}

void PieceDecoder::find_regions() {
  const format::EventFrames& frames = chunk_.frames();
  piece_.steps.resize(frames.size());
  piece_.regions.resize(frames.size());
  if (look_up_regions(frames.codes.data(), frames.operands.data(), frames.size(), piece_.local->region_indices(),
                      piece_.steps.data(), piece_.regions.data()))
    return;
  for (std::uint32_t event = 0; event < frames.size(); ++event) {
    if (piece_.steps[event] == 0) continue;
    const auto id = static_cast<std::uint32_t>(piece_.local->global_id(IdSpace::region, frames.operands[event]));
    piece_.regions[event] = archive_.regions().index_of({id});
    if (piece_.regions[event] >= archive_.regions().defined().size())
      anomalies_.add(trace::Anomaly::undefined_id, piece_.times[event]);
  }
}

void PieceDecoder::make_global(const format::RecordType& type, const KindColumns& columns) {
  const trace::LocalDefinitions& local = *piece_.local;
  const auto check = [&](IdSpace space, std::uint64_t id, std::size_t row) {
    const bool defined = archive_.definitions().resolves(space, id);
    if (!defined) anomalies_.add(trace::Anomaly::undefined_id, piece_.times[columns.events[row]]);
    return defined;
  };
  if (EventKind{type.code} == EventKind::program_begin) {
    for (std::size_t row = 0; row < columns.size(); ++row) {
      format::Record& record = piece_.others.program_begins[row];
      local.make_global(type, record);
      format::each_reference(type, record, [&](IdSpace space, std::uint64_t id) { check(space, id, row); });
    }
    return;
  }
  for (const format::FieldType& field : type.fields) {
    std::uint64_t* const cells = piece_.others.writable(columns.field(field.index).data());
    for (std::size_t row = 0; field.meaning == format::Meaning::time && row < columns.size(); ++row)
      cells[row] = local.correction().correct(cells[row]).value;
    if (field.meaning != format::Meaning::id) continue;
    // Most events name the same communicator, window or file as the one before.
    const std::size_t rows = columns.size();
    for (std::size_t row = 0; row < rows;) {
      const std::uint64_t local_id = cells[row];
      const std::uint64_t global = local.global_id(field.space, local_id);
      const bool defined = check(field.space, global, row);
      do {
        cells[row++] = global;
      } while (defined && row < rows && cells[row] == local_id);
    }
  }
}

void PieceDecoder::follow_contexts(EventKind kind, std::int8_t step) {
  const trace::CallingContexts& contexts = archive_.calling_contexts();
  const KindColumns& columns = piece_.others.of(kind);
  for (std::size_t row = 0; row < columns.size(); ++row) {
    const std::uint32_t context = contexts.index_of(columns.field(0)[row]);
    if (context == trace::CallingContexts::none) continue;
    const std::uint32_t event = columns.events[row];
    piece_.steps[event] = step;
    piece_.regions[event] = contexts.region(context);
    if (piece_.regions[event] >= archive_.regions().defined().size())
      anomalies_.add(trace::Anomaly::undefined_id, piece_.times[event]);
  }
}

// Metric events come in millions, so they do not go through `decode_record`, and a metric is looked up only when it
// changes.
void PieceDecoder::decode_samples() {
  const std::uint32_t* const operands = chunk_.frames().operands.data();
  const format::ByteReader chunk = chunk_.reader_at(0);
  const format::ByteSpan bytes = chunk_.bytes();
  const bool little_endian = !chunk_.header().big_endian;
  std::uint64_t last_local_id = UINT64_MAX;
  MetricId metric;
  std::span<const std::uint32_t> members;
  for (const std::uint32_t event : columns_.metrics) {
    try {
      format::ByteReader body = chunk.at(operands[event]).record();
      if (const std::uint32_t local_id = body.packed32(); local_id != last_local_id) {
        last_local_id = local_id;
        metric = {static_cast<std::uint32_t>(piece_.local->global_id(IdSpace::metric, local_id))};
        members = archive_.members().of(metric);
      }
      const std::size_t count = body.byte();
      Sample* const samples = piece_.samples.extend(count);
      const bool usual = little_endian && count == members.size() &&
                         body.offset() + count * (1 + format::max_packed_bytes) <= bytes.size();
      if (usual && read_samples(bytes.data() + body.offset(), event, metric, members, samples) <= body.remaining())
        continue;
      for (std::size_t place = 0; place < count; ++place) {
        Sample& sample = samples[place];
        sample.type = sample_types[body.byte()];
        sample.event = event;
        sample.metric = metric.value;
        sample.member = place < members.size() ? members[place] : archive_.members().index_of(metric, place);
        sample.bits = body.packed64();
      }
      if (count > members.size()) anomalies_.add(trace::Anomaly::undefined_id, piece_.times[event]);
    } catch (const format::Malformed& malformed) {
      throw MalformedEvent{event, malformed};
    }
  }
}

void PieceDecoder::decode_attributes() {
  const auto& lists = chunk_.frames().attribute_lists;
  if (lists.empty()) return;
  const auto look_up = [&](IdSpace space, std::uint64_t local_id) {
    const std::uint64_t id = piece_.local->global_id(space, local_id);
    return GlobalId{id, archive_.definitions().resolves(space, id)};
  };
  // Locations' ids are often too large for an array.
  base::Memo<GlobalId> attributes;
  base::Memo<GlobalId> locations;
  const format::ByteReader chunk = chunk_.reader_at(0);
  constexpr std::size_t lists_ahead = 8;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    __builtin_prefetch(chunk_.bytes().data() + lists[std::min(list + lists_ahead, lists.size() - 1)].offset);
    const std::uint32_t event = lists[list].event;
    const auto add = [&](AttributeId local_id, Value value) {
      const GlobalId attribute =
          attributes.get(local_id.value, [&] { return look_up(IdSpace::attribute, local_id.value); });
      GlobalId bits{value.bits, true};
      if (value.type == ValueType::location)
        bits = locations.get(value.bits, [&] { return look_up(IdSpace::location, value.bits); });
      else if (const auto space = format::space_of(value.type))
        bits = look_up(*space, value.bits);
      if (!attribute.defined || !bits.defined) anomalies_.add(trace::Anomaly::undefined_id, piece_.times[event]);
      // Field by field: a copy of a struct that was just put together would stall.
      EventAttribute& added = piece_.attributes.emplace_back();
      added.event = event;
      added.entry.attribute.value = static_cast<std::uint32_t>(attribute.id);
      added.entry.value.type = value.type;
      added.entry.value.bits = bits.id;
    };
    try {
      format::ByteReader reader = chunk.at(lists[list].offset);
      format::each_attribute(reader, add);
    } catch (const format::Malformed& malformed) {
      throw MalformedEvent{event, malformed};
    }
  }
}

}  // namespace otfmill::scan
