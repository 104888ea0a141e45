#pragma once

// The tables of the other kinds of event, and `attribute_values`.

#include "tables/batch.hpp"
#include "tables/record_columns.hpp"
#include "trace/piece.hpp"

namespace otfmill::tables {

SchemaPtr event_schema(const format::RecordType& type);
SchemaPtr attribute_values_schema();

/// `record` is the event with this index in the piece.
void add_event_row(const trace::Archive& archive, const trace::Piece& piece, std::uint32_t event,
                   const format::RecordType& type, const format::Record& record, CellWriter& cells);

void add_attribute_row(const trace::Piece& piece, const trace::EventAttribute& attribute, CellWriter& cells);

}  // namespace otfmill::tables
