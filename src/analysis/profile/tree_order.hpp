#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "table/batch.hpp"

namespace otfmill::analysis {

/// `node`, `parent` and `depth`.
void add_tree_columns(std::vector<table::ColumnSchema>& columns);

/// A row of a call tree, at its place in depth-first order.
struct TreeRow {
  std::uint32_t item;
  std::optional<std::uint32_t> parent;  ///< Its place.
  std::int32_t depth;                   ///< 1 is outermost.
};

/// Orders the `items` depth-first. Siblings keep the order that they have there. `parents` is indexed by item, and
/// holds `UINT32_MAX` for a root.
std::vector<TreeRow> depth_first(const std::vector<std::uint32_t>& items, const std::vector<std::uint32_t>& parents);

}  // namespace otfmill::analysis
