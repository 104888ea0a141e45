#pragma once

// The tables of matched MPI messages and of active messages.

#include <functional>
#include <span>

#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

/// Once the scan has finished, this adds a table's rows to `rows`, and what is odd about them to `notes`.
using FillRows = std::function<void(table::Batch& rows, base::Notes& notes)>;

/// A table that matches events across locations. A message is kept if the selection has either of its ends, and it is
/// under way at some time in the window.
struct MatchedTable {
  std::string_view name;
  table::SchemaPtr (*schema)();
  /// Adds the consumers that it needs.
  FillRows (*start)(scan::Scanner& scanner);
};

std::span<const MatchedTable> matched_tables();

}  // namespace otfmill::conversion
