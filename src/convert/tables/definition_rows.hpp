#pragma once

// The tables of definitions and markers, and `anomalies`. None of them follows the selection: they are for joining.

#include <functional>

#include "scan/plan.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"

namespace otfmill::conversion {

table::SchemaPtr definition_schema(const trace::Archive& archive, const format::RecordType& type);

/// For a global definition or a marker. `locations` and `regions` have one row for each id, so that joins are safe.
void definition_rows(const trace::Archive& archive, const format::RecordType& type, const table::SchemaPtr& schema,
                     const std::function<void(const table::Batch&)>& take);

/// `mapping_tables` or `clock_offsets`, of these files' locations.
void local_definition_rows(const trace::Archive& archive, std::span<const scan::EventFile> files,
                           const format::RecordType& type, const table::SchemaPtr& schema,
                           const std::function<void(const table::Batch&)>& take);

table::SchemaPtr anomalies_schema();
table::Batch anomaly_rows(const trace::Findings& findings, const table::SchemaPtr& schema);

}  // namespace otfmill::conversion
