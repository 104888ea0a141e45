#include "convert/tables/event_rows.hpp"

#include <algorithm>

#include "base/memo.hpp"

namespace otfmill::conversion {
namespace {

const format::FieldType* peer_field(const format::RecordType& type) {
  const auto found = std::find_if(type.fields.begin(), type.fields.end(),
                                  [](const auto& field) { return field.meaning == format::Meaning::peer; });
  return found == type.fields.end() ? nullptr : &*found;
}

void add_peers(const trace::Archive& archive, const trace::Location& own, const format::RecordType& type,
               const scan::KindColumns& events, std::span<const std::uint32_t> rows, table::Cells& column) {
  const auto context = std::find_if(type.fields.begin(), type.fields.end(), [](const format::FieldType& field) {
    return field.meaning == format::Meaning::id && (field.space == IdSpace::comm || field.space == IdSpace::rma_win);
  });
  if (context == type.fields.end()) return column.add_nulls(rows.size());
  const auto ids = events.field(context->index);
  const auto ranks = events.field(peer_field(type)->index);
  const trace::Communicators& communicators = archive.communicators();
  base::Memo<LocationId> peers;
  column.add_each(rows.size(), LocationId{}.value, [&, ids, ranks, rows](std::size_t place) {
    const auto id = static_cast<std::uint32_t>(ids[rows[place]]);
    const auto rank = static_cast<std::uint32_t>(ranks[rows[place]]);
    const auto look_up = [&] {
      const trace::Location* peer = context->space == IdSpace::comm ? communicators.peer(CommId{id}, own, rank)
                                                                    : communicators.peer(RmaWinId{id}, own, rank);
      return peer != nullptr ? peer->id : LocationId{};
    };
    return peers.get(std::uint64_t{id} << 32 | rank, look_up).value;
  });
}

/// Not inlined, so that the compiler still knows that these stores leave the piece as it is.
[[gnu::noinline]] void locate_events(const scan::Piece& piece, const std::uint32_t* events,
                                     std::span<const std::uint32_t> rows, std::uint64_t* __restrict positions,
                                     std::uint64_t* __restrict times, std::uint64_t* __restrict calls) {
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::uint32_t event = events[rows[place]];
    positions[place] = piece.first_event + event;
    times[place] = static_cast<std::uint64_t>(piece.times[event]);
    calls[place] = piece.call_of(event);
  }
}

}  // namespace

table::SchemaPtr event_schema(const format::RecordType& type) {
  std::vector columns = {table::column("location", ColumnType::uint64), table::column("event", ColumnType::int64),
                         table::column("time_ns", ColumnType::int64)};
  add_field_columns(type, columns);
  if (peer_field(type) != nullptr) columns.push_back(table::column("peer_location", ColumnType::uint64).or_null());
  columns.push_back(table::column("call", ColumnType::int64).or_null());
  return table::make_schema(std::string(type.table), "", std::move(columns));
}

table::SchemaPtr attribute_values_schema() {
  std::vector columns = {
      table::column("location", ColumnType::uint64, "The location's id"),
      table::column("event", ColumnType::int64, "The position of the event that has the attribute"),
      table::column("call", ColumnType::int64, "On an Enter or a Leave, the call's `event` in `calls`").or_null(),
      table::column("attribute", ColumnType::uint32, "The attribute's id"),
      table::column("name", ColumnType::text, "The attribute's name").or_null()};
  add_value_columns(columns);
  return table::make_schema("attribute_values", "One row for each entry of an event's attribute list.",
                            std::move(columns));
}

void add_event_rows(const trace::Archive& archive, const scan::Piece& piece, const format::RecordType& type,
                    std::span<const std::uint32_t> rows, table::Batch& batch, CellWriter& cells) {
  enum : std::uint8_t { location, event, time, first_field };
  const scan::KindColumns& events = piece.others.of(EventKind{type.code});
  std::vector<table::Cells>& columns = batch.columns;
  const auto extend = [&](table::Cells& column) { return column.cells.extend(rows.size()); };
  columns[location].add_repeated(rows.size(), piece.location->id.value);
  locate_events(piece, events.events.data(), rows, extend(columns[event]), extend(columns[time]),
                extend(columns.back()));
  columns.back().mark_nulls(rows.size(), 0);
  if (EventKind{type.code} == EventKind::program_begin) {
    for (const std::uint32_t row : rows) {
      cells.begin_row(first_field);
      cells.add_fields(type, piece.others.program_begins[row]);
    }
  } else {
    cells.begin_row(first_field);
    for (const format::FieldType& field : type.fields) cells.add_column(field, events.field(field.index), rows);
  }
  if (peer_field(type) != nullptr) add_peers(archive, *piece.location, type, events, rows, columns[columns.size() - 2]);
}

void add_attribute_rows(const scan::Piece& piece, std::span<const scan::EventAttribute> attributes, table::Batch& batch,
                        CellWriter& cells) {
  enum : std::uint8_t { location, event, call, attribute, name, type, value, int_value, uint_value, text_value };
  std::vector<table::Cells>& columns = batch.columns;
  const std::size_t rows = attributes.size();
  columns[location].add_repeated(rows, piece.location->id.value);
  std::array<std::uint64_t*, text_value + 1> to{};
  for (std::size_t column = event; column < to.size(); ++column) to[column] = columns[column].cells.extend(rows);
  std::array<std::uint8_t*, text_value + 1> valid{};
  for (const auto column : {value, int_value, uint_value}) valid[column] = columns[column].validity_of_last(rows);
  const format::Enumeration& types = format::enumeration_of<ValueType>();
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [index, entry] = attributes[row];
    const auto space = format::space_of(entry.value.type);
    to[event][row] = piece.first_event + index;
    to[call][row] = piece.steps[index] != 0 ? piece.call_of(index) : 0;
    to[attribute][row] = entry.attribute.value;
    to[name][row] = cells.name_code(name, IdSpace::attribute, entry.attribute.value);
    to[type][row] = cells.enumeration_code(type, types, detail::to_bits(entry.value.type));
    to[value][row] = std::bit_cast<std::uint64_t>(entry.value.to_double());
    to[int_value][row] = to[uint_value][row] = entry.value.bits;
    to[text_value][row] = space ? cells.name_code(text_value, *space, entry.value.bits) : CellWriter::no_code;
    valid[value][row] = space ? 0 : 1;
    valid[int_value][row] = entry.value.is_signed() ? 1 : 0;
    valid[uint_value][row] = has_uint_value(entry.value) ? 1 : 0;
  }
  columns[call].mark_nulls(rows, 0);
  for (const auto column : {name, text_value}) {
    columns[column].mark_nulls(rows, CellWriter::no_code);
    std::replace(to[column], to[column] + rows, CellWriter::no_code, std::uint64_t{0});
  }
}

}  // namespace otfmill::conversion
