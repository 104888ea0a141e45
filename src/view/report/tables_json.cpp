#include "base/names_shown.hpp"
#include "trace/selection_text.hpp"
#include "view/report/report_json.hpp"

namespace otfmill::view {
namespace {

using base::Json;

Json column_json(const table::Batch& table, std::size_t column) {
  const ColumnType type = table.schema->columns[column].type;
  const table::Cells& cells = table.columns[column];
  Json json;
  Json values = Json::array();
  std::map<std::uint64_t, std::size_t> place_of_text;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (cells.is_null(row)) {
      values.push_back(nullptr);
    } else if (type == ColumnType::text) {
      const auto [text, is_new] = place_of_text.try_emplace(cells.cells[row], place_of_text.size());
      if (is_new) json["texts"].push_back(base::demangled(table.text(column, row)));
      values.push_back(text->second);
    } else if (type == ColumnType::float64) {
      values.push_back(cells.real(row));
    } else if (type == ColumnType::uint64) {
      values.push_back(cells.cells[row]);
    } else {
      values.push_back(cells.integer(row));
    }
  }
  json["values"] = std::move(values);
  return json;
}

Json table_json(const Excerpt& excerpt) {
  Json json = {{"rows", excerpt.table.rows()}, {"rowsOfWhole", excerpt.rows_of_whole}};
  for (std::size_t column = 0; column < excerpt.table.columns.size(); ++column) {
    json["columns"][excerpt.table.schema->columns[column].name] = column_json(excerpt.table, column);
  }
  return json;
}

Json anomalies_json(const trace::Findings& findings) {
  Json json = Json::array();
  std::uint8_t anomaly = 0;
  for (const auto& [name, meaning] : trace::anomaly_kinds()) {
    const std::uint64_t count = findings.count(trace::Anomaly{anomaly++});
    if (count != 0) json.push_back({{"name", name}, {"meaning", meaning}, {"count", count}});
  }
  return json;
}

/// The columns that have a title.
Json columns_json(const table::Schema& schema) {
  // In the order of `Unit`.
  constexpr std::array cell_kinds{"count", "rank",   "words", "duration", "seconds",  "size",
                                  "rate",  "joules", "watts", "percent",  "fraction", "ratio"};
  Json json = Json::array();
  for (const table::ColumnSchema& column : schema.columns) {
    const bool is_name = column.type == ColumnType::text && column.unit == table::Unit::none;
    if (!column.title.empty())
      json.push_back(
          {column.name, column.title, is_name ? "name" : cell_kinds.at(static_cast<std::size_t>(column.unit))});
  }
  return json;
}

Json sections_json(const Tables& tables) {
  Json json = Json::array();
  for (const analysis::Declaration& declaration : analysis::declarations()) {
    for (const analysis::ReportSection& section : declaration.sections) {
      Json listed = Json::array();
      for (const auto& [name, title, values] : section.tables) {
        if (!tables.excerpts.contains(name)) continue;
        const table::Schema& schema = *tables.excerpts.at(name).table.schema;
        listed.push_back(
            {{"name", name}, {"title", title}, {"main", schema.weight}, {"columns", columns_json(schema)}});
      }
      if (listed.empty()) continue;
      json.push_back({{"name", section.name},
                      {"title", section.title},
                      {"lead", section.lead},
                      {"tables", listed},
                      {"notes", base::texts_of(tables.notes.at(section.name))}});
    }
  }
  return json;
}

}  // namespace

Json tables_json(const scan::Scanner& scanner, const Tables& tables) {
  const Selection& selection = scanner.selection();
  const trace::Archive& archive = scanner.archive();
  const trace::Findings& findings = scanner.report().findings;
  std::vector<std::string> other_arguments = trace::name_arguments(selection);
  if (archive.salvage()) other_arguments.emplace_back("--salvage");
  Json json = {{"trace", archive.path()},
               {"placeArguments", trace::place_arguments(selection)},
               {"otherArguments", other_arguments},
               {"isWindow", selection.from_ns || selection.to_ns},
               {"tables", Json::object()},
               {"heatMaps", Json::object()},
               {"totals", tables.totals},
               {"sections", sections_json(tables)},
               {"findings", Json::array()},
               {"cautions", Json::array()},
               {"anomalies", anomalies_json(findings)},
               {"damage", Json::array()}};
  for (const auto& [name, excerpt] : tables.excerpts) json["tables"][name] = table_json(excerpt);
  for (const auto& [name, map] : tables.heat_maps) {
    json["heatMaps"][name] = {{"firstRank", map.first_rank},
                              {"lastRank", map.last_rank},
                              {"ranksPerCell", map.ranks_per_cell},
                              {"messages", map.messages},
                              {"bytes", map.bytes}};
  }
  for (const analysis::Finding& finding : tables.findings) {
    json["findings"].push_back({{"topic", finding.topic},
                                {"text", finding.text},
                                {"section", finding.section},
                                {"command", analysis::command_line(scanner, finding)}});
  }
  for (const auto& [kind, text] : scanner.notes()) {
    if (kind == base::Note::Kind::missing || kind == base::Note::Kind::distortion) json["cautions"].push_back(text);
  }
  for (const trace::Damage& damage : findings.damage) json["damage"].push_back(damage.message());
  return json;
}

}  // namespace otfmill::view
