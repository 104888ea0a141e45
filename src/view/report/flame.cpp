#include "view/report/flame.hpp"

#include <algorithm>
#include <map>

#include "analysis/profile/rows.hpp"

namespace otfmill::view {
namespace {

table::SchemaPtr paths_schema(const trace::Regions& regions) {
  using enum ColumnType;
  using table::column;
  return table::make_schema(
      "paths", "",
      {column("node", uint32), column("parent", uint32), column("name", text).from(regions.names()),
       column("paradigm", text), column("calls", int64), column("inclusive_ns", int64), column("self_ns", int64)});
}

/// At most `most_nodes` are wider than this. Taking only those leaves no tie for the threads' timing to decide.
base::Int128 widest_left_out(const analysis::SumRows& rows, std::size_t most_nodes) {
  if (rows.size() <= most_nodes) return 0;
  std::vector<base::Int128> widths;
  widths.reserve(rows.size());
  for (const analysis::CallSums& sums : rows.sums) widths.push_back(sums.inclusive);
  const auto first_left_out = widths.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::nth_element(widths.begin(), first_left_out, widths.end(), std::greater());
  return *first_left_out;
}

}  // namespace

Excerpt widest_paths(const scan::Scanner& scanner, const analysis::ProfileSums& tree, std::size_t most_nodes) {
  const trace::Regions& regions = scanner.archive().regions();
  const analysis::SumRows& rows = tree.totals;
  const base::Int128 too_narrow = widest_left_out(rows, most_nodes);
  // By node and name, the callees' rows.
  std::map<std::uint32_t, std::map<std::string_view, std::size_t>> callees;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [parent, name] = tree.nodes[rows.keys[row].second];
    if (rows.sums[row].inclusive > too_narrow) callees[parent][(*regions.names())[name]] = row;
  }
  const auto paradigms = analysis::paradigms_by_name(scanner);
  table::Batch table(paths_schema(regions));
  std::vector<std::uint32_t> listed{analysis::no_node};
  for (std::size_t caller = 0; caller < listed.size(); ++caller) {
    for (const auto& [text, row] : callees[listed[caller]]) {
      const std::uint32_t node = rows.keys[row].second;
      const std::uint32_t name = tree.nodes[node].second;
      const analysis::CallSums& sums = rows.sums[row];
      table.add_row(listed.size(), caller, name, format::name_of(paradigms[name].value_or(Paradigm{})), sums.calls,
                    base::saturated(sums.inclusive), base::saturated(sums.self));
      listed.push_back(node);
    }
  }
  const std::size_t rows_of_whole = rows.size() <= most_nodes ? table.rows() : rows.size();
  return {std::move(table), rows_of_whole};
}

}  // namespace otfmill::view
