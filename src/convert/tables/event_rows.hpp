#pragma once

// The tables of the other kinds of event, and `attribute_values`.

#include "convert/tables/record_columns.hpp"
#include "scan/piece.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

table::SchemaPtr event_schema(const format::RecordType& type);
table::SchemaPtr attribute_values_schema();

/// `rows` are among the piece's events of this kind. `cells` writes to `batch`.
void add_event_rows(const trace::Archive& archive, const scan::Piece& piece, const format::RecordType& type,
                    std::span<const std::uint32_t> rows, table::Batch& batch, CellWriter& cells);
void add_attribute_rows(const scan::Piece& piece, std::span<const scan::EventAttribute> attributes, table::Batch& batch,
                        CellWriter& cells);

}  // namespace otfmill::conversion
