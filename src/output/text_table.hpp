#pragma once

// A table for people to read. A column's name tells its unit: `_ns`, `bytes`, `seconds`, `joules`, `watts`, `_percent`.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "table/batch.hpp"

namespace otfmill::output {

/// Columns that it names and the table lacks are ignored.
struct TextLayout {
  std::vector<std::string> hidden{};
  /// Each run of rows that agree in these columns is a section, with them as its heading.
  std::vector<std::string> sections{};
  /// For a tree in depth-first order: shows the rows that are largest in this column, in place of the first ones,
  /// and indents `name` by `depth`.
  std::string tree_weight{};
  /// The most rows to show of each section. 0 shows everything, with whole names.
  std::optional<std::size_t> top{};
};

/// Ends by saying how many rows are not shown. All text is made printable.
std::string text_table(const table::Batch& table, const TextLayout& layout = {});

}  // namespace otfmill::output
