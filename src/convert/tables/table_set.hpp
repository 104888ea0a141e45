#pragma once

// The tables of the `tables` layout, and a choice among them.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convert/tables/call_counters.hpp"
#include "convert/tables/joined_tables.hpp"
#include "convert/tables/message_tables.hpp"
#include "format/record_types.hpp"
#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

enum class Source : std::uint8_t {
  calls,
  metrics,
  attribute_values,
  call_counters,
  joined,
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
  const JoinedTable* joined = nullptr;

  [[nodiscard]] bool comes_from_scan() const { return source <= Source::events; }
  /// Whether MPI ranks must not share one location.
  [[nodiscard]] bool needs_whole_locations() const {
    return source == Source::matched || source == Source::call_counters || source == Source::joined;
  }
  [[nodiscard]] table::SchemaPtr schema(const trace::Archive& archive) const;
};

std::span<const TableKind> table_kinds();

struct ChosenTable {
  const TableKind* kind;
  table::SchemaPtr schema;
  bool even_if_empty;
  FillRows fill{};                   ///< Of a matched table, after `start_tables`.
  CallCounters* counters = nullptr;  ///< The same of `call_counters`.
  JoinRows join{};                   ///< The same of a joined table.
};

/// `names` are tables, globs such as "mpi_*", or "default", which is also what none means. Throws `UsageError`.
std::vector<ChosenTable> choose_tables(const trace::Archive& archive, std::vector<std::string> names);

/// Whether the tables need events at all.
bool needs_scan(std::span<const ChosenTable> tables);

/// Adds the consumers of the tables to the scanner. The workers make the rows of those that come from the scan.
void start_tables(std::span<ChosenTable> tables, scan::Scanner& scanner, scan::PerThread::MakeWorker make_worker);

/// After the scan, gives the rows of a table of definitions or anomalies, in batches of any size.
void whole_table_rows(const ChosenTable& table, const scan::Scanner& scanner, const scan::ScanPlan& plan,
                      const std::function<void(const table::Batch&)>& take);

}  // namespace otfmill::conversion
