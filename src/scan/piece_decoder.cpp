#include "scan/piece_decoder.hpp"

#include <algorithm>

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

}  // namespace

void PieceDecoder::read(const trace::Location& location, format::ChunkExtent extent) {
  location_ = &location;
  chunk_.start(archive_.storage(), archive_.paths().events(location.id), extent);
  chunk_.next();
}

void PieceDecoder::decode(const trace::LocalDefinitions& local, Piece& piece) {
  const format::EventFrames& frames = chunk_.frames();
  piece.location = location_;
  piece.times.resize(frames.size());
  trace::convert_times(frames.ticks, local.correction(), archive_.clock(), options_.unit, piece.times.data());
  piece.samples.clear();
  piece.others.clear();
  piece.attributes.clear();
  piece.fields.clear();
  piece.records_with_lists.clear();
  find_regions(local, piece);

  const bool in_order = count_backward_steps(frames.ticks) == 0;
  const bool in_window = !in_order || piece.size() == 0 || window_.overlaps(piece.times[0], piece.times.back());
  outside_window_ = !in_window;
  decode_others(local, in_window, piece);
  if (in_window) decode_attributes(local, piece);
  if (!in_order) check_time_order(piece);
  if (!options_.visible_regions.is_whole()) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (piece.steps[i] != 0 && !options_.visible_regions.keeps(piece.regions[i])) piece.steps[i] = 0;
    }
  }
  piece.codes = frames.codes;
}

void PieceDecoder::note(trace::Anomaly anomaly, std::int64_t time, std::uint64_t count) {
  const trace::Clock& clock = archive_.clock();
  if (options_.unit == trace::TimeUnit::ticks)
    time = clock.nanoseconds({clock.origin.value + static_cast<std::uint64_t>(time)});
  findings_.add(anomaly, location_->id, time, count);
}

void PieceDecoder::find_regions(const trace::LocalDefinitions& local, Piece& piece) {
  const format::EventFrames& frames = chunk_.frames();
  piece.steps.resize(frames.size());
  piece.regions.resize(frames.size());
  if (look_up_regions(frames.codes.data(), frames.operands.data(), frames.size(), local.region_indices(),
                      piece.steps.data(), piece.regions.data()))
    return;
  for (std::uint32_t event = 0; event < frames.size(); ++event) {
    if (piece.steps[event] == 0) continue;
    set_region({static_cast<std::uint32_t>(local.global_id(IdSpace::region, frames.operands[event]))}, event, piece);
  }
}

void PieceDecoder::set_region(RegionId region, std::uint32_t event, Piece& piece) {
  piece.regions[event] = archive_.regions().index_of(region);
  if (piece.regions[event] >= archive_.regions().defined().size())
    note(trace::Anomaly::undefined_id, piece.times[event]);
}

void PieceDecoder::decode_others(const trace::LocalDefinitions& local, bool in_window, Piece& piece) {
  const format::EventFrames& frames = chunk_.frames();
  const std::uint32_t* next = frames.others.begin();
  try {
    while (next != frames.others.end()) {
      const EventKind kind{frames.codes[*next]};
      if (kind == EventKind::metric && in_window) {
        decode_samples(local, next, piece);
        continue;
      }
      if (const format::RecordType* plain = plain_types_[frames.codes[*next]]; plain != nullptr && in_window) {
        decode_numbers(local, *plain, *next, piece);
      } else if (in_window || kind == EventKind::calling_context_enter || kind == EventKind::calling_context_leave) {
        decode_other(local, *next, in_window, piece);
      }
      ++next;
    }
  } catch (const format::Malformed& malformed) {
    stop_at(*next, malformed, piece);
  }
}

// Decodes Metric events until `next` is at another kind. They come in millions, so they do not go through
// `decode_record`, and a metric is looked up only when it changes.
void PieceDecoder::decode_samples(const trace::LocalDefinitions& local, const std::uint32_t*& next, Piece& piece) {
  const format::EventFrames& frames = chunk_.frames();
  const format::ByteReader chunk = chunk_.reader_at(0);
  std::uint64_t last_local_id = UINT64_MAX;
  MetricId metric;
  std::span<const std::uint32_t> members;
  for (const std::uint32_t* const end = frames.others.end();
       next != end && EventKind{frames.codes[*next]} == EventKind::metric; ++next) {
    const std::uint32_t event = *next;
    format::ByteReader body = chunk.at(frames.operands[event]).record();
    if (const std::uint32_t local_id = body.packed32(); local_id != last_local_id) {
      last_local_id = local_id;
      metric = {static_cast<std::uint32_t>(local.global_id(IdSpace::metric, local_id))};
      members = archive_.members().of(metric);
    }
    const std::size_t count = body.byte();
    Sample* const samples = piece.samples.room(count);
    for (std::size_t place = 0; place < count; ++place) {
      Sample& sample = samples[place];
      const ValueType type{body.byte()};
      sample.event = event;
      sample.metric = metric.value;
      sample.member = place < members.size() ? members[place] : archive_.members().index_of(metric, place);
      sample.type = type == ValueType::float64 || type == ValueType::int64 ? type : ValueType::uint64;
      sample.bits = body.packed64();
    }
    piece.samples.resize(piece.samples.size() + count);
    if (count > members.size()) note(trace::Anomaly::undefined_id, piece.times[event]);
  }
}

std::array<const format::RecordType*, 256> PieceDecoder::list_plain_types() {
  const auto is_plain = [](const format::FieldType& field) {
    const bool is_context = field.meaning == format::Meaning::id && field.space == IdSpace::calling_context;
    return !field.is_list() && !field.added && field.meaning != format::Meaning::time && !is_context;
  };
  std::array<const format::RecordType*, 256> types{};
  for (const format::RecordType& type : format::record_types()) {
    if (type.section == format::Section::event && std::all_of(type.fields.begin(), type.fields.end(), is_plain))
      types[type.code] = &type;
  }
  return types;
}

// What `decode_other` does, in one pass and without a record: in a trace of MPI calls, a third of the events come here.
void PieceDecoder::decode_numbers(const trace::LocalDefinitions& local, const format::RecordType& type,
                                  std::uint32_t event, Piece& piece) {
  const EventKind kind{type.code};
  format::ByteReader body = chunk_.reader_at(chunk_.frames().operands[event]);
  if (!format::has_no_length(kind)) body = body.record();
  const auto first = static_cast<std::uint32_t>(piece.fields.size());
  std::uint64_t* to = piece.fields.room(record_.fields.size());
  for (const format::FieldType& field : type.fields) {
    std::uint64_t bits = field.wire == format::Wire::byte       ? body.byte()
                         : field.wire == format::Wire::packed32 ? body.packed32()
                                                                : body.packed64();
    if (field.meaning == format::Meaning::id) {
      bits = local.global_id(field.space, bits);
      if (!archive_.definitions().resolves(field.space, bits)) note(trace::Anomaly::undefined_id, piece.times[event]);
    }
    *to++ = bits;
  }
  piece.fields.end_at(to);
  OtherEvent& other = *piece.others.extend(1);
  other.event = event;
  other.fields = first;
  other.kind = kind;
}

void PieceDecoder::decode_other(const trace::LocalDefinitions& local, std::uint32_t event, bool in_window,
                                Piece& piece) {
  const EventKind kind{chunk_.frames().codes[event]};
  const format::RecordType* type = format::find_record_type(format::Section::event, chunk_.frames().codes[event]);
  if (type == nullptr) return note(trace::Anomaly::unknown_record, piece.times[event]);
  format::ByteReader reader = chunk_.reader_at(chunk_.frames().operands[event]);
  format::decode_record(*type, reader, record_);
  local.make_global(*type, record_);
  format::each_reference(*type, record_, [&](IdSpace space, std::uint64_t id) {
    if (!archive_.definitions().resolves(space, id)) note(trace::Anomaly::undefined_id, piece.times[event]);
  });

  if (kind == EventKind::calling_context_enter || kind == EventKind::calling_context_leave) {
    const CallingContextId id{static_cast<std::uint32_t>(record_.fields[0])};
    if (const auto region = archive_.regions().of(id)) {
      piece.steps[event] = kind == EventKind::calling_context_enter ? 1 : -1;
      set_region(*region, event, piece);
    }
  }
  if (!in_window) return;
  if (kind == EventKind::program_begin) {
    piece.others.push_back({event, static_cast<std::uint32_t>(piece.records_with_lists.size()), kind});
    piece.records_with_lists.push_back(record_);
  } else {
    piece.others.push_back({event, static_cast<std::uint32_t>(piece.fields.size()), kind});
    piece.fields.append({record_.fields.data(), type->fields.size()});
  }
}

void PieceDecoder::decode_attributes(const trace::LocalDefinitions& local, Piece& piece) {
  const trace::Definitions& definitions = archive_.definitions();
  for (const auto [event, offset] : chunk_.frames().attribute_lists) {
    try {
      format::ByteReader reader = chunk_.reader_at(offset);
      format::decode_attribute_list(reader, attributes_);
    } catch (const format::Malformed& malformed) {
      return stop_at(event, malformed, piece);
    }
    local.make_global(attributes_);
    for (const AttributeValue& entry : attributes_) {
      const auto space = format::space_of(entry.value.type);
      if (!definitions.resolves(IdSpace::attribute, entry.attribute.value) ||
          (space && !definitions.resolves(*space, entry.value.bits))) {
        note(trace::Anomaly::undefined_id, piece.times[event]);
      }
      piece.attributes.push_back({event, entry});
    }
  }
}

void PieceDecoder::stop_at(std::uint32_t event, const format::Malformed& malformed, Piece& piece) {
  chunk_.fail_at(event, malformed);
  piece.times.resize(event);
  piece.steps.resize(event);
  piece.regions.resize(event);
  const auto drop_later = [&](auto& list) {
    while (!list.empty() && list.back().event >= event) list.resize(list.size() - 1);
  };
  drop_later(piece.samples);
  drop_later(piece.others);
}

void PieceDecoder::check_time_order(const Piece& piece) {
  const auto& ticks = chunk_.frames().ticks;
  for (std::size_t i = 1; i < ticks.size(); ++i) {
    if (ticks[i] < ticks[i - 1]) note(trace::Anomaly::time_backwards, piece.times[i]);
  }
}

}  // namespace otfmill::scan
