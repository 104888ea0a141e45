#pragma once

// The `metrics` table.

#include <span>

#include "tables/batch.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"
#include "trace/piece.hpp"

namespace otfmill::tables {

SchemaPtr metrics_schema(const trace::Archive& archive);

/// The samples that the filter keeps: the piece's own if that is all of them, else a copy in `kept`.
std::span<const trace::Sample> select_samples(const trace::Piece& piece, const trace::Choice& members,
                                              trace::Window window, Buffer<trace::Sample>& kept);

void add_metric_rows(const trace::Archive& archive, const trace::Piece& piece, std::span<const trace::Sample> samples,
                     Batch& batch);

}  // namespace otfmill::tables
