#pragma once

// The tables of the other kinds of event, and `attribute_values`.

#include "convert/tables/record_columns.hpp"
#include "scan/piece.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

table::SchemaPtr event_schema(const format::RecordType& type);
table::SchemaPtr attribute_values_schema();

/// `record` is the event with this index in the piece.
void add_event_row(const trace::Archive& archive, const scan::Piece& piece, std::uint32_t event,
                   const format::RecordType& type, const format::Record& record, CellWriter& cells);

void add_attribute_row(const scan::Piece& piece, const scan::EventAttribute& attribute, CellWriter& cells);

}  // namespace otfmill::conversion
