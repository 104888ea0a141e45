#pragma once

// The `metrics` table.

#include <span>

#include "scan/piece.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::conversion {

table::SchemaPtr metrics_schema(const trace::Archive& archive);

/// The samples that the filter keeps: the piece's own if that is all of them, else a copy in `kept`.
std::span<const scan::Sample> select_samples(const scan::Piece& piece, const trace::Choice& members,
                                             trace::Window window, table::Buffer<scan::Sample>& kept);

void add_metric_rows(const trace::Archive& archive, const scan::Piece& piece, std::span<const scan::Sample> samples,
                     table::Batch& batch);

}  // namespace otfmill::conversion
