#include "view/report/contents.hpp"

#include "view/report/flame.hpp"

namespace otfmill::view {
namespace {

using table::Batch;

constexpr std::size_t most_profile_rows = 5000;
constexpr std::size_t most_flame_nodes = 8000;
constexpr std::size_t most_table_rows = 1000;

void add_table(const std::string& name, const Batch& table, Contents& contents) {
  if (table.rows() == 0) return;
  contents.tables.emplace(
      name, largest_rows(table, table.schema->weight, name == "profile" ? most_profile_rows : most_table_rows));
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const table::ColumnSchema& column = table.schema->columns[index];
    if (column.type != ColumnType::int64 || column.nullable) continue;
    double& total = contents.totals[name + "." + column.name];
    for (std::size_t row = 0; row < table.rows(); ++row)
      total += static_cast<double>(table.columns[index].integer(row));
  }
  if (table.schema->name == "comm") contents.heat_maps[name] = heat_map(table);
}

void add_sections(const analysis::SectionTables::Results& results, Contents& contents) {
  for (const analysis::Declaration& declaration : analysis::declarations()) {
    for (const analysis::ReportSection& section : declaration.sections) {
      for (const analysis::ReportSection::Table& table : section.tables) {
        const auto found = results.find(table.name);
        if (found == results.end()) continue;
        add_table(table.name, found->second.table, contents);
        base::append(contents.notes[section.name], found->second.notes);
      }
    }
  }
}

/// Adds the lines that the timeline can draw.
void add_overlays(const scan::Scanner& scanner, const Arrows& arrows, const analysis::CriticalPath& path,
                  Contents& contents) {
  trace::Filter drawn = scanner.filter();
  for (std::size_t location = 0; location < drawn.locations.size(); ++location)
    drawn.locations[location] &= contents.timeline.row_of[location] != UINT32_MAX ? 1 : 0;
  if (contents.timeline.bins == 0) contents.arrows = arrows.under_way(drawn, most_overlay_lines);
  if (path.waits.by_location.by_key.empty()) return static_cast<void>(contents.tables.erase("critical_path"));
  for (scan::Spool<analysis::PathSegment>::Reader reader(path.segments.all()); reader.peek() != nullptr; reader.pop()) {
    const analysis::PathSegment& segment = *reader.peek();
    if (drawn.locations[segment.location] != 0 && drawn.window.overlaps(segment.start, segment.end))
      contents.critical_path.push_back(segment);
    if (contents.critical_path.size() > most_overlay_lines) return contents.critical_path.clear();
  }
}

}  // namespace

Contents read_contents(scan::Scanner& scanner) {
  Contents contents{scanner.add<Survey>()};
  const Flame& flame = scanner.add<Flame>();
  const Arrows& arrows = scanner.add<Arrows>();
  const auto& path = scanner.shared<analysis::CriticalPath>();
  analysis::SectionTables tables(scanner, [](std::string_view /*name*/) { return true; });
  scanner.scan();
  read_charts(scanner, contents.found, contents.charts);
  tables.collect();
  read_timeline(scanner, contents.found, tables.results.at("profile").table, contents.timeline);
  do {
    scanner.scan();
  } while (!tables.collect());

  add_sections(tables.results, contents);
  contents.findings = analysis::summarise(scanner, tables.results);
  contents.tables.emplace("paths", flame.widest_paths(most_flame_nodes));
  add_overlays(scanner, arrows, path, contents);
  return contents;
}

}  // namespace otfmill::view
