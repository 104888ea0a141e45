#include "view/report/tables.hpp"

namespace otfmill::view {
namespace {

using table::Batch;

constexpr std::size_t most_profile_rows = 5000;
constexpr std::size_t most_flame_nodes = 8000;
constexpr std::size_t most_table_rows = 1000;

void add_table(const std::string& name, const Batch& table, Tables& tables) {
  if (table.rows() == 0) return;
  tables.excerpts.emplace(
      name, largest_rows(table, table.schema->weight, name == "profile" ? most_profile_rows : most_table_rows));
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const table::ColumnSchema& column = table.schema->columns[index];
    if (column.type != ColumnType::int64 || column.nullable) continue;
    double& total = tables.totals[name + "." + column.name];
    for (std::size_t row = 0; row < table.rows(); ++row)
      total += static_cast<double>(table.columns[index].integer(row));
  }
  if (table.schema->name == "comm") tables.heat_maps[name] = heat_map(table);
}

void add_sections(const analysis::SectionTables::Results& results, Tables& tables) {
  for (const analysis::Declaration& declaration : analysis::declarations()) {
    for (const analysis::ReportSection& section : declaration.sections) {
      for (const analysis::ReportSection::Table& table : section.tables) {
        const auto found = results.find(table.name);
        if (found == results.end()) continue;
        add_table(table.name, found->second.table, tables);
        base::append(tables.notes[section.name], found->second.notes);
      }
    }
  }
}

}  // namespace

TableReader::TableReader(scan::Scanner& scanner)
    : scanner_(scanner),
      flame_(scanner.add<Flame>()),
      path_(scanner.shared<analysis::CriticalPath>()),
      sections_(scanner, [](std::string_view /*name*/) { return true; }) {}

Tables TableReader::finish() const {
  Tables tables;
  tables.findings = analysis::summarise(scanner_, sections_.results);
  add_sections(sections_.results, tables);
  tables.excerpts.emplace("paths", flame_.widest_paths(most_flame_nodes));
  if (!path_.follows_waits()) tables.excerpts.erase("critical_path");
  return tables;
}

Tables read_tables(scan::Scanner& scanner) {
  TableReader reader(scanner);
  do {
    scanner.scan();
  } while (!reader.collect());
  return reader.finish();
}

}  // namespace otfmill::view
