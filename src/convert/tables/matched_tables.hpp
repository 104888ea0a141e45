#pragma once

// The tables that match events across locations. Each is made whole in memory, by a scan of its own.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "otfmill/options.hpp"
#include "scan/scan.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"

namespace otfmill::conversion {

struct MatchedRows {
  table::Batch rows;
  scan::ScanReport report;
  /// What the user should know about the rows, such as sends that have no receive.
  std::vector<std::string> notes;
};

struct MatchedTable {
  std::string_view name;
  table::SchemaPtr (*schema)();
  MatchedRows (*read)(const trace::Archive& archive, const ReadOptions& options);
};

std::span<const MatchedTable> matched_tables();

}  // namespace otfmill::conversion
