#pragma once

// The tables that match events across locations. Each is made whole in memory, by a scan of its own.

#include <span>
#include <string_view>

#include "otfmill/options.hpp"
#include "tables/batch.hpp"
#include "trace/archive.hpp"

namespace otfmill::tables {

struct MatchedTable {
  std::string_view name;
  SchemaPtr (*schema)(const trace::Archive& archive);
  /// What the user should know about the rows, such as sends that have no receive, goes into `notes`.
  Batch (*rows)(const trace::Archive& archive, const ReadOptions& options, std::vector<std::string>& notes);
};

std::span<const MatchedTable> matched_tables();

}  // namespace otfmill::tables
