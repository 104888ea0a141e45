#include "convert/tables/event_rows.hpp"

#include <algorithm>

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
  column.add_each(rows.size(), LocationId{}.value, [&](std::size_t place) {
    const auto id = static_cast<std::uint32_t>(ids[rows[place]]);
    const auto rank = static_cast<std::uint32_t>(ranks[rows[place]]);
    const trace::Location* peer = context->space == IdSpace::comm ? communicators.peer(CommId{id}, own, rank)
                                                                  : communicators.peer(RmaWinId{id}, own, rank);
    return (peer != nullptr ? peer->id : LocationId{}).value;
  });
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
  columns[location].cells.append(rows.size(), piece.location->id.value);
  std::transform(rows.begin(), rows.end(), columns[event].cells.extend(rows.size()),
                 [&](std::uint32_t row) { return piece.first_event + events.events[row]; });
  std::transform(rows.begin(), rows.end(), columns[time].cells.extend(rows.size()),
                 [&](std::uint32_t row) { return piece.times[events.events[row]]; });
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
  columns.back().add_each(rows.size(), 0, [&](std::size_t place) { return piece.call_of(events.events[rows[place]]); });
}

void add_attribute_row(const scan::Piece& piece, const scan::EventAttribute& attribute, CellWriter& cells) {
  const std::uint64_t call = piece.steps[attribute.event] != 0 ? piece.call_of(attribute.event) : 0;
  cells.begin_row();
  cells.add(piece.location->id.value);
  cells.add(piece.first_event + attribute.event);
  cells.add(call, call != 0);
  cells.add(attribute.entry.attribute.value);
  cells.add_name(IdSpace::attribute, attribute.entry.attribute.value);
  cells.add_value(attribute.entry.value);
}

}  // namespace otfmill::conversion
