#include "scan/column_decoder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "format/decode.hpp"

namespace otfmill::scan {
namespace {

bool holds_only_numbers(const format::RecordType& type) {
  using enum format::Wire;
  return std::all_of(type.stored.begin(), type.stored.end(), [](const format::FieldType& field) {
    const bool number = field.wire == byte || field.wire == packed32 || field.wire == packed64;
    return number && !field.is_list() && !field.added && field.meaning != format::Meaning::retired;
  });
}

/// The records of one kind that hold only numbers, and where their fields go.
struct NumberRecords {
  static constexpr std::size_t most_fields = 8;

  const unsigned char* bytes;
  const std::uint32_t* operands;
  std::span<const std::uint32_t> events;
  std::size_t length_bytes;
  std::array<std::uint8_t, most_fields> widest;  ///< By field: the most bytes of a packed number; 0 for a plain byte.
  std::size_t column_size;
};

/// Returns how many rows it has decoded: it stops at a record that is unusual or malformed.
template <std::size_t Fields>
std::size_t read_number_records(const NumberRecords& records, std::uint64_t* __restrict cells) {
  constexpr std::size_t rows_ahead = 16;
  const std::size_t rows = records.events.size();
  for (std::size_t row = 0; row < rows; ++row) {
    if (row + rows_ahead < rows) __builtin_prefetch(records.bytes + records.operands[records.events[row + rows_ahead]]);
    const unsigned char* const body = records.bytes + records.operands[records.events[row]];
    const unsigned char* next = body + records.length_bytes;
#pragma GCC unroll 8
    for (std::size_t field = 0; field < Fields; ++field) {
      const std::size_t first_byte = *next++;
      const std::size_t widest = records.widest[field];
      std::uint64_t& cell = cells[field * records.column_size + row];
      if (first_byte <= widest) [[likely]] {  // A plain 0 reads as a packed one.
        cell = format::load<std::uint64_t>(next) & format::low_bytes[first_byte];
        next += first_byte;
      } else if (widest == 0) {
        cell = first_byte;
      } else if (first_byte == format::escape) {
        cell = format::low_bytes[widest];
      } else {
        return row;
      }
    }
    if (next > body + 1 + body[0] || (body[0] == format::escape && records.length_bytes != 0)) return row;
  }
  return rows;
}

constexpr auto number_readers = []<std::size_t... Fields>(std::index_sequence<Fields...>) {
  return std::array{&read_number_records<Fields>...};
}
(std::make_index_sequence<NumberRecords::most_fields + 1>());

/// Returns how many rows it has decoded. It leaves out those near the end of the bytes, where it could read too far.
std::size_t decode_numbers(const format::ChunkReader& chunk, const format::RecordType& type,
                           std::span<const std::uint32_t> events, std::uint64_t* cells) {
  if (chunk.header().big_endian || type.fields.size() > NumberRecords::most_fields || !holds_only_numbers(type))
    return 0;
  const format::ByteSpan bytes = chunk.bytes();
  const std::uint32_t* const operands = chunk.frames().operands.data();
  const std::size_t reach = 1 + (type.fields.size() + 1) * format::max_packed_bytes;
  std::size_t rows = events.size();
  while (rows > 0 && operands[events[rows - 1]] + reach > bytes.size()) --rows;

  const std::size_t length_bytes = format::has_no_length(EventKind{type.code}) ? 0 : 1;
  NumberRecords records{bytes.data(), operands, events.first(rows), length_bytes, {}, events.size()};
  for (const format::FieldType& field : type.fields)
    records.widest[field.index] = field.wire == format::Wire::byte ? 0 : field.wire == format::Wire::packed32 ? 4 : 8;
  return number_readers[type.fields.size()](records, cells);
}

}  // namespace

void ColumnDecoder::decode(const format::ChunkReader& chunk, const EventKinds& wanted, EventColumns& columns) {
  sort_by_kind(chunk.frames(), wanted, columns);
  for (const EventKind kind : columns.kinds) {
    const KindColumns& of_kind = columns.of(kind);
    const format::RecordType& type = *format::find_record_type(format::Section::event, static_cast<std::uint8_t>(kind));
    std::uint64_t* const cells = columns.writable(of_kind.cells);
    for (std::size_t row = decode_numbers(chunk, type, of_kind.events, cells); row < of_kind.size(); ++row) {
      try {
        format::ByteReader reader = chunk.reader_at(chunk.frames().operands[of_kind.events[row]]);
        format::decode_record(type, reader, record_);
      } catch (const format::Malformed& malformed) {
        throw MalformedEvent{of_kind.events[row], malformed};
      }
      for (const format::FieldType& field : type.fields)
        cells[field.index * of_kind.size() + row] = record_.fields[field.index];
      if (kind == EventKind::program_begin) columns.program_begins.push_back(record_);
    }
  }
}

void ColumnDecoder::sort_by_kind(const format::EventFrames& frames, const EventKinds& wanted, EventColumns& columns) {
  columns.clear();
  metrics = {};
  unknown.clear();
  if (frames.others.empty()) return;

  struct Tray {
    std::uint32_t* events;
    std::uint32_t count;
    enum class Use : std::uint8_t { not_met, ignored, listed, decoded } use;
  };
  std::array<Tray, 256> trays{};
  const auto type_of = [](std::size_t code) {
    return format::find_record_type(format::Section::event, static_cast<std::uint8_t>(code));
  };
  const auto make_tray = [&](std::uint8_t code) -> Tray {
    if (type_of(code) == nullptr || !wanted[code]) return {nullptr, 0, Tray::Use::ignored};
    const auto use = EventKind{code} == EventKind::metric ? Tray::Use::listed : Tray::Use::decoded;
    return {columns.events[code].room(frames.others.size()), 0, use};
  };
  const std::uint8_t* const codes = frames.codes.data();
  OtherEvent* next = columns.in_order.room(frames.others.size() + 1);
  for (const std::uint32_t event : frames.others) {
    const std::uint8_t code = codes[event];
    Tray& tray = trays[code];
    if (tray.use == Tray::Use::not_met) [[unlikely]]
      tray = make_tray(code);
    if (tray.use == Tray::Use::ignored) continue;
    const std::uint32_t row = tray.count++;
    if (tray.use == Tray::Use::decoded) *next++ = {event, row, EventKind{code}};
    tray.events[row] = event;
  }
  columns.in_order.end_at(next);
  const Tray& of_metrics = trays[static_cast<std::size_t>(EventKind::metric)];
  metrics = {of_metrics.events, of_metrics.count};

  std::size_t cells = 0;
  bool any_unknown = false;
  for (std::size_t code = 0; code < trays.size(); ++code) {
    any_unknown |= trays[code].use == Tray::Use::ignored && type_of(code) == nullptr;
    if (trays[code].use != Tray::Use::decoded) continue;
    columns.kinds.push_back(static_cast<EventKind>(code));
    cells += trays[code].count * type_of(code)->fields.size();
  }
  for (std::size_t other = 0; any_unknown && other < frames.others.size(); ++other) {
    if (type_of(codes[frames.others[other]]) == nullptr) unknown.push_back(frames.others[other]);
  }

  columns.cells.resize(cells);
  const std::uint64_t* free_cells = columns.cells.data();
  for (const EventKind kind : columns.kinds) {
    const auto code = static_cast<std::size_t>(kind);
    columns.by_code[code] = {{trays[code].events, trays[code].count}, free_cells};
    free_cells += trays[code].count * type_of(code)->fields.size();
  }
}

}  // namespace otfmill::scan
