#pragma once

// The `calls` table.

#include <cstddef>

#include "tables/batch.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"
#include "trace/piece.hpp"

namespace otfmill::tables {

SchemaPtr calls_schema(const trace::Archive& archive);

/// The calls that the filter keeps: `calls` itself if that is all of them, else a copy in `kept`. A call that never
/// ends overlaps every window after its start.
const trace::Calls& select_calls(const trace::Calls& calls, const trace::Choice& regions, trace::Window window,
                                 trace::Calls& kept);

/// Adds the rows from `begin` up to `end`.
void add_call_rows(const trace::Archive& archive, const trace::Location& location, const trace::Calls& calls,
                   std::size_t begin, std::size_t end, Batch& batch);

}  // namespace otfmill::tables
