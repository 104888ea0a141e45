#pragma once

// The `calls` table.

#include <cstddef>

#include "scan/piece.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::conversion {

table::SchemaPtr calls_schema(const trace::Archive& archive);

/// The calls that the filter keeps: `calls` itself if that is all of them, else a copy in `kept`. A call that never
/// ends overlaps every window after its start.
const scan::Calls& select_calls(const scan::Calls& calls, const trace::Choice& regions, trace::Window window,
                                scan::Calls& kept);

/// Adds the rows from `begin` up to `end`.
void add_call_rows(const trace::Archive& archive, const trace::Location& location, const scan::Calls& calls,
                   std::size_t begin, std::size_t end, table::Batch& batch);

}  // namespace otfmill::conversion
