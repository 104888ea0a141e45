#pragma once

// The tables that join the begins and completions of one location: transfers and I/O operations.

#include <functional>
#include <span>

#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

/// Adds the rows that end in a piece. It takes all pieces of a location in their order, and locations on any threads.
using JoinRows = std::function<void(const scan::Piece& piece, table::Batch& rows)>;

struct JoinedTable {
  std::string_view name;
  table::SchemaPtr (*schema)();
  scan::EventKinds (*kinds)();
  JoinRows (*start)(const scan::Scanner& scanner, const table::Schema& schema);
};

std::span<const JoinedTable> joined_tables();

}  // namespace otfmill::conversion
