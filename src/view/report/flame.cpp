#include "view/report/flame.hpp"

#include <algorithm>
#include <map>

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
std::int64_t widest_left_out(const CallTree& tree, std::size_t most_nodes) {
  if (tree.size() <= most_nodes) return 0;
  std::vector<std::int64_t> widths(tree.size());
  for (std::size_t node = 0; node < tree.size(); ++node) widths[node] = tree.sums(node).inclusive_ns;
  const auto first_left_out = widths.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::nth_element(widths.begin(), first_left_out, widths.end(), std::greater());
  return *first_left_out;
}

}  // namespace

Excerpt widest_paths(const CallTree& tree, const trace::Regions& regions, std::size_t most_nodes) {
  const std::int64_t too_narrow = widest_left_out(tree, most_nodes);
  std::map<std::uint32_t, std::map<std::string_view, std::uint32_t>> callees;
  for (std::uint32_t node = 0; node < tree.size(); ++node) {
    if (tree.sums(node).inclusive_ns > too_narrow)
      callees[tree.parent(node)][(*regions.names())[tree.name(node)]] = node;
  }

  const std::vector<std::int64_t> self = tree.self_ns();
  const std::vector<Paradigm> paradigms = paradigms_by_name(regions);
  table::Batch table(paths_schema(regions));
  // The node of each row, after the root.
  std::vector<std::uint32_t> listed{CallTree::root};
  for (std::size_t caller = 0; caller < listed.size(); ++caller) {
    for (const auto& [name, node] : callees[listed[caller]]) {
      table.add_row(listed.size(), caller, tree.name(node), format::name_of(paradigms[tree.name(node)]),
                    tree.sums(node).calls, tree.sums(node).inclusive_ns, self[node]);
      listed.push_back(node);
    }
  }
  const std::size_t rows_of_whole = tree.size() <= most_nodes ? table.rows() : tree.size();
  return {std::move(table), rows_of_whole};
}

}  // namespace otfmill::view
