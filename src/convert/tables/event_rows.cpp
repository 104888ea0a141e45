#include "convert/tables/event_rows.hpp"

#include <algorithm>

namespace otfmill::conversion {
namespace {

const format::FieldType* peer_field(const format::RecordType& type) {
  const auto found = std::find_if(type.fields.begin(), type.fields.end(),
                                  [](const auto& field) { return field.meaning == format::Meaning::peer; });
  return found == type.fields.end() ? nullptr : &*found;
}

const trace::Location* peer_of(const trace::Archive& archive, const trace::Location& own,
                               const format::RecordType& type, const format::Record& record, std::uint32_t rank) {
  for (const format::FieldType& field : type.fields) {
    if (field.meaning != format::Meaning::id) continue;
    const auto id = static_cast<std::uint32_t>(record.fields[field.index]);
    if (field.space == IdSpace::comm) return archive.communicators().peer(CommId{id}, own, rank);
    if (field.space == IdSpace::rma_win) return archive.communicators().peer(RmaWinId{id}, own, rank);
  }
  return nullptr;
}

/// The position of the Enter of the call that this event begins or ends; 0 if there is none.
std::uint64_t call_of(const scan::Piece& piece, std::uint32_t event) {
  if (piece.steps[event] >= 0) return piece.steps[event] > 0 ? piece.first_event + event : 0;
  const scan::Calls& calls = piece.calls;
  const auto* leave = std::lower_bound(calls.leave.begin(), calls.leave.end(), event);
  return leave != calls.leave.end() && *leave == event
             ? calls.event[static_cast<std::size_t>(leave - calls.leave.begin())]
             : 0;
}

}  // namespace

table::SchemaPtr event_schema(const format::RecordType& type) {
  std::vector columns = {table::column("location", ColumnType::uint64), table::column("event", ColumnType::int64),
                         table::column("time_ns", ColumnType::int64)};
  add_field_columns(type, columns);
  if (peer_field(type) != nullptr) columns.push_back(table::column("peer_location", ColumnType::uint64).or_null());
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

void add_event_row(const trace::Archive& archive, const scan::Piece& piece, std::uint32_t event,
                   const format::RecordType& type, const format::Record& record, CellWriter& cells) {
  cells.begin_row();
  cells.add(piece.location->id.value);
  cells.add(piece.first_event + event);
  cells.add(static_cast<std::uint64_t>(piece.times[event]));
  cells.add_fields(type, record);
  if (const format::FieldType* field = peer_field(type)) {
    const trace::Location* peer =
        peer_of(archive, *piece.location, type, record, static_cast<std::uint32_t>(record.fields[field->index]));
    cells.add(peer != nullptr ? peer->id.value : 0, peer != nullptr);
  }
}

void add_attribute_row(const scan::Piece& piece, const scan::EventAttribute& attribute, CellWriter& cells) {
  const std::uint64_t call = call_of(piece, attribute.event);
  cells.begin_row();
  cells.add(piece.location->id.value);
  cells.add(piece.first_event + attribute.event);
  cells.add(call, call != 0);
  cells.add(attribute.entry.attribute.value);
  cells.add_name(IdSpace::attribute, attribute.entry.attribute.value);
  cells.add_value(attribute.entry.value);
}

}  // namespace otfmill::conversion
