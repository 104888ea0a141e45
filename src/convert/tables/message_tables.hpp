#pragma once

// The tables of matched MPI messages and of active messages.

#include <functional>
#include <span>

#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

/// Where the rows of a matched table go. They come in parts, each from one thread.
struct RowSink {
  /// If not, the parts come in their order on the calling thread.
  bool is_parallel;
  std::function<void(const table::Batch& rows, std::size_t part, unsigned thread)> take;
};

/// Once the scan has finished, this gives a table's rows, and returns what is odd about them. Where MPI ranks share the
/// work, all call it: each has some of the rows, and the leader gets the notes.
using FillRows = std::function<base::Notes(const table::SchemaPtr& schema, const RowSink& sink)>;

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
