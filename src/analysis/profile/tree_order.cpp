#include "analysis/profile/tree_order.hpp"

namespace otfmill::analysis {

void add_tree_columns(std::vector<table::ColumnSchema>& columns) {
  constexpr auto hidden = table::InText::hidden;
  columns.push_back(table::column("node", ColumnType::uint32, "The row's number, from 0.").as(hidden));
  columns.push_back(table::column("parent", ColumnType::uint32, "The caller's node.").or_null().as(hidden));
  columns.push_back(table::column("depth", ColumnType::int32, "1 is outermost.").as(hidden));
}

std::vector<TreeRow> depth_first(const std::vector<std::uint32_t>& items, const std::vector<std::uint32_t>& parents) {
  constexpr std::uint32_t none = UINT32_MAX;
  std::vector<std::uint32_t> first_child(parents.size(), none);
  std::vector<std::uint32_t> next_sibling(parents.size(), none);
  std::uint32_t first_root = none;
  for (std::size_t place = items.size(); place-- > 0;) {
    const std::uint32_t item = items[place];
    std::uint32_t& first = parents[item] == none ? first_root : first_child[parents[item]];
    next_sibling[item] = first;
    first = item;
  }

  std::vector<TreeRow> rows;
  rows.reserve(items.size());
  // No recursion: calls may nest deeper than this thread's stack would.
  std::vector<TreeRow> waiting{{first_root, std::nullopt, 1}};
  while (!waiting.empty()) {
    const TreeRow row = waiting.back();
    waiting.pop_back();
    if (row.item == none) continue;
    waiting.push_back({next_sibling[row.item], row.parent, row.depth});
    waiting.push_back({first_child[row.item], static_cast<std::uint32_t>(rows.size()), row.depth + 1});
    rows.push_back(row);
  }
  return rows;
}

}  // namespace otfmill::analysis
