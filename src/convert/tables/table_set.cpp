#include "convert/tables/table_set.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/name_matching.hpp"
#include "base/text.hpp"
#include "convert/tables/call_rows.hpp"
#include "convert/tables/definition_rows.hpp"
#include "convert/tables/event_rows.hpp"
#include "convert/tables/metric_rows.hpp"
#include "otfmill/error.hpp"

namespace otfmill::conversion {
namespace {

std::vector<TableKind> list_table_kinds() {
  std::vector<TableKind> kinds = {{"calls", Source::calls, Presence::always},
                                  {"metrics", Source::metrics, Presence::always},
                                  {"attribute_values", Source::attribute_values, Presence::if_it_has_rows},
                                  {"call_counters", Source::call_counters, Presence::on_request},
                                  {"anomalies", Source::anomalies, Presence::always}};
  for (const MatchedTable& table : matched_tables())
    kinds.push_back({table.name, Source::matched, Presence::on_request, nullptr, &table});
  for (const JoinedTable& table : joined_tables())
    kinds.push_back({table.name, Source::joined, Presence::on_request, nullptr, nullptr, &table});
  for (const format::RecordType& type : format::record_types()) {
    if (type.section == format::Section::event) {
      const bool has_its_own = type.name == "enter" || type.name == "leave" || type.name == "metric";
      if (!has_its_own) kinds.push_back({type.table, Source::events, Presence::if_it_has_rows, &type});
    } else if (type.section == format::Section::local_definition) {
      // All other tables have these applied already.
      kinds.push_back({type.table, Source::local_definitions, Presence::on_request, &type});
    } else {
      const bool always = type.table == "locations" || type.table == "regions" || type.table == "metric_members";
      kinds.push_back({type.table, Source::definitions, always ? Presence::always : Presence::if_it_has_rows, &type});
    }
  }
  return kinds;
}

bool asks_for(const std::string& name, const TableKind& kind) {
  if (name == "default") return kind.presence != Presence::on_request;
  return ::fnmatch(name.c_str(), std::string(kind.name).c_str(), 0) == 0;
}

void check_table_name(const std::string& name) {
  const auto kinds = table_kinds();
  if (std::any_of(kinds.begin(), kinds.end(), [&](const TableKind& kind) { return asks_for(name, kind); })) return;
  std::vector<std::string> names;
  for (const TableKind& kind : kinds) names.emplace_back(kind.name);
  throw UsageError(fmt::format("no table is named '{}'; the nearest are {}", name, base::nearest_names(name, names)));
}

}  // namespace

std::span<const TableKind> table_kinds() {
  static const std::vector<TableKind> kinds = list_table_kinds();
  return kinds;
}

table::SchemaPtr TableKind::schema(const trace::Archive& archive) const {
  switch (source) {
    case Source::calls: return calls_schema(archive);
    case Source::metrics: return metrics_schema(archive);
    case Source::attribute_values: return attribute_values_schema();
    case Source::call_counters: return call_counters_schema(archive);
    case Source::joined: return joined->schema();
    case Source::events: return event_schema(*type);
    case Source::anomalies: return anomalies_schema();
    case Source::matched: return matched->schema();
    default: return definition_schema(archive, *type);
  }
}

std::vector<ChosenTable> choose_tables(const trace::Archive& archive, std::vector<std::string> names) {
  if (names.empty()) names = {"default"};
  for (std::string& name : names) check_table_name(name = base::lower_case(name));
  std::vector<ChosenTable> tables;
  for (const TableKind& kind : table_kinds()) {
    if (std::none_of(names.begin(), names.end(), [&](const std::string& name) { return asks_for(name, kind); }))
      continue;
    const bool named = std::find(names.begin(), names.end(), kind.name) != names.end();
    tables.push_back({&kind, kind.schema(archive), named || kind.presence == Presence::always});
  }
  return tables;
}

bool needs_scan(std::span<const ChosenTable> tables) {
  return std::any_of(tables.begin(), tables.end(), [](const ChosenTable& table) {
    return table.kind->source != Source::definitions && table.kind->source != Source::local_definitions;
  });
}

void start_tables(std::span<ChosenTable> tables, scan::Scanner& scanner, scan::PerThread::MakeWorker make_worker) {
  scan::Contents contents{.window = scanner.filter().window};
  for (ChosenTable& table : tables) {
    const Source source = table.kind->source;
    if (table.kind->comes_from_scan()) contents.calls = scan::CallDetail::rows;
    contents.samples |= source == Source::metrics;
    contents.attributes |= source == Source::attribute_values;
    if (source == Source::events) contents.events.set(table.kind->type->code);
    if (source == Source::joined) {
      // An operation in the window may begin or end anywhere.
      contents.add({.events = table.kind->joined->kinds()});
      table.join = table.kind->joined->start(scanner, *table.schema);
    }
    if (source == Source::anomalies)
      contents.add(scan::Contents::everything(scan::CallDetail::checked, contents.window));
    if (source == Source::call_counters) {
      // A call that overlaps the window has its readings outside it.
      contents.add({.samples = true});
      table.counters = &scanner.add<CallCounters>();
    }
    if (source == Source::matched) table.fill = table.kind->matched->start(scanner);
  }
  scanner.add<scan::PerThread>(
      scan::Needs{.contents = contents,
                  .order = scan::Order::in_blocks,
                  .splits = std::ranges::none_of(
                      tables, [](const ChosenTable& table) { return table.kind->needs_whole_locations(); })},
      std::move(make_worker));
}

void whole_table_rows(const ChosenTable& table, const scan::Scanner& scanner, const scan::ScanPlan& plan,
                      const std::function<void(const table::Batch&)>& take) {
  const TableKind& kind = *table.kind;
  if (kind.source == Source::definitions) definition_rows(plan.archive, *kind.type, table.schema, take);
  if (kind.source == Source::local_definitions)
    local_definition_rows(plan.archive, plan.files, *kind.type, table.schema, take);
  if (kind.source == Source::anomalies) take(anomaly_rows(scanner.report().findings, table.schema));
}

}  // namespace otfmill::conversion
