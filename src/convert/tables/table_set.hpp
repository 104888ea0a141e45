#pragma once

// The tables of the `tables` layout, and a choice among them.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convert/tables/matched_tables.hpp"
#include "format/record_types.hpp"
#include "scan/scan.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

enum class Source : std::uint8_t {
  calls,
  metrics,
  attribute_values,
  events,
  definitions,
  local_definitions,
  anomalies,
  matched
};

enum class Presence : std::uint8_t { always, if_it_has_rows, on_request };

struct TableKind {
  std::string_view name;
  Source source{};
  Presence presence{};
  const format::RecordType* type = nullptr;  ///< For events and definitions.
  const MatchedTable* matched = nullptr;

  [[nodiscard]] bool comes_from_scan() const { return source <= Source::events; }
  [[nodiscard]] table::SchemaPtr schema(const trace::Archive& archive) const;
};

std::span<const TableKind> table_kinds();

struct ChosenTable {
  const TableKind* kind;
  table::SchemaPtr schema;
  bool even_if_empty;
};

/// `names` are tables, globs such as "mpi_*", or "default", which is also what none means. Throws `UsageError`.
std::vector<ChosenTable> choose_tables(const trace::Archive& archive, std::vector<std::string> names);

/// Whether the tables need events at all, and whether they need calls.
bool needs_scan(std::span<const ChosenTable> tables);
scan::Pairing pairing_for(std::span<const ChosenTable> tables);

/// Gives the rows of a table that does not come from the scan, in batches of any size. `findings` are the scan's, and
/// `notes` gets what they do not tell. Returns the number of events that it read by itself.
std::uint64_t whole_table_rows(const ChosenTable& table, const scan::ScanPlan& plan, const ReadOptions& options,
                               const trace::Findings& findings, std::vector<std::string>& notes,
                               const std::function<void(const table::Batch&)>& take);

}  // namespace otfmill::conversion
