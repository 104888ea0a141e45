#include "scan/column_decoder.hpp"

#include <algorithm>
#include <array>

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

/// Reads a packed number at each offset, and steps over it. Returns false if one has an impossible size.
bool read_packed(const unsigned char* bytes, std::span<std::uint32_t> offsets, std::uint32_t widest,
                 std::uint64_t* cells) {
  const std::uint64_t all_ones = format::low_bytes[widest];
  bool impossible = false;
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    const unsigned char* const number = bytes + offsets[row];
    const bool fits = number[0] <= widest;
    const std::uint32_t size = fits ? number[0] : 0;
    impossible |= !fits & (number[0] != format::escape);
    const std::uint64_t bits = format::load<std::uint64_t>(number + 1) & format::low_bytes[size];
    cells[row] = fits ? bits : all_ones;
    offsets[row] += 1 + size;
  }
  return !impossible;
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
  constexpr auto metric = static_cast<std::uint8_t>(EventKind::metric);
  columns.clear();
  metrics.clear();
  unknown.clear();
  if (frames.others.empty()) return;

  std::array<std::uint32_t, 256> counts{};
  const std::uint8_t* const codes = frames.codes.data();
  std::uint32_t* next_metric = metrics.room(frames.others.size() + 1);
  OtherEvent* next = columns.in_order.room(frames.others.size() + 1);
  for (const std::uint32_t event : frames.others) {
    const std::uint8_t code = codes[event];
    if (code == metric) {
      *next_metric++ = event;
      continue;
    }
    *next = {event, counts[code]++, EventKind{code}};
    next += wanted[code] ? 1 : 0;
  }
  metrics.end_at(next_metric);
  columns.in_order.end_at(next);

  std::array<const format::RecordType*, 256> types{};
  std::size_t cells = 0;
  bool any_unknown = false;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] == 0) continue;
    types[code] = format::find_record_type(format::Section::event, static_cast<std::uint8_t>(code));
    any_unknown |= types[code] == nullptr;
    if (types[code] == nullptr || !wanted[code]) continue;
    columns.kinds.push_back(static_cast<EventKind>(code));
    cells += counts[code] * types[code]->fields.size();
  }
  if (any_unknown) {
    for (const std::uint32_t event : frames.others) {
      if (codes[event] != metric && types[codes[event]] == nullptr) unknown.push_back(event);
    }
    const auto is_unknown = [&](const OtherEvent& other) { return types[codes[other.event]] == nullptr; };
    columns.in_order.end_at(std::remove_if(columns.in_order.begin(), columns.in_order.end(), is_unknown));
  }

  columns.events.resize(columns.in_order.size());
  columns.cells.resize(cells);
  std::array<std::uint32_t*, 256> events_by_code{};
  std::uint32_t* free_events = columns.events.data();
  const std::uint64_t* free_cells = columns.cells.data();
  for (const EventKind kind : columns.kinds) {
    const auto code = static_cast<std::size_t>(kind);
    columns.by_code[code] = {{free_events, counts[code]}, free_cells};
    events_by_code[code] = free_events;
    free_events += counts[code];
    free_cells += counts[code] * types[code]->fields.size();
  }
  for (const OtherEvent& other : columns.in_order)
    events_by_code[static_cast<std::size_t>(other.kind)][other.row] = other.event;
}

// Returns how many rows it has decoded. It leaves out those near the end of the bytes, where it could read too far,
// and all if any is unusual.
std::size_t ColumnDecoder::decode_numbers(const format::ChunkReader& chunk, const format::RecordType& type,
                                          std::span<const std::uint32_t> events, std::uint64_t* cells) {
  if (chunk.header().big_endian || !holds_only_numbers(type)) return 0;
  const format::ByteSpan bytes = chunk.bytes();
  const std::uint32_t* const operands = chunk.frames().operands.data();
  const std::size_t reach = 1 + (type.fields.size() + 1) * format::max_packed_bytes;
  std::size_t rows = events.size();
  while (rows > 0 && operands[events[rows - 1]] + reach > bytes.size()) --rows;

  const std::uint32_t length_bytes = format::has_no_length(EventKind{type.code}) ? 0 : 1;
  offsets_.resize(rows);
  ends_.resize(rows);
  bool usual = true;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t body = operands[events[row]];
    usual &= bytes[body] != format::escape;
    offsets_[row] = body + length_bytes;
    ends_[row] = body + 1 + bytes[body];
  }
  for (const format::FieldType& field : type.fields) {
    std::uint64_t* const column = cells + field.index * events.size();
    if (field.wire != format::Wire::byte) {
      usual &= read_packed(bytes.data(), offsets_, field.wire == format::Wire::packed32 ? 4 : 8, column);
      continue;
    }
    for (std::size_t row = 0; row < rows; ++row) column[row] = bytes[offsets_[row]++];
  }
  for (std::size_t row = 0; row < rows; ++row) usual &= offsets_[row] <= ends_[row];
  return usual ? rows : 0;
}

}  // namespace otfmill::scan
