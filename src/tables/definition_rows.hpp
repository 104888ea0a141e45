#pragma once

// The tables of definitions and markers, and `anomalies`. None of them follows the selection: they are for joining.

#include <functional>

#include "tables/batch.hpp"
#include "trace/archive.hpp"
#include "trace/scan_plan.hpp"

namespace otfmill::tables {

SchemaPtr definition_schema(const format::RecordType& type);

/// For a global definition or a marker. `locations` and `regions` have one row for each id, so that joins are safe.
Batch definition_rows(const trace::Archive& archive, const format::RecordType& type, const SchemaPtr& schema);

/// `mapping_tables` or `clock_offsets`, of these files' locations.
void local_definition_rows(const trace::Archive& archive, std::span<const trace::EventFile> files,
                           const format::RecordType& type, const SchemaPtr& schema,
                           const std::function<void(const Batch&)>& take);

SchemaPtr anomalies_schema();
Batch anomaly_rows(const trace::Findings& findings, const SchemaPtr& schema);

}  // namespace otfmill::tables
