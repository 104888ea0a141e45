#pragma once

// Columns in Arrow's memory layout.

#include <cstdint>
#include <vector>

#include "output/file_format.hpp"

namespace otfmill::output::arrow {

/// Text is a dictionary with int32 indices, except in lists and in FastOTF2's files.
inline bool is_dictionary(const table::Schema& schema, const table::ColumnSchema& column) {
  return column.type == ColumnType::text && !column.list && !schema.plain;
}

/// Arrays and their buffers, depth first, as an IPC message lists them.
struct ArrowBuffers {
  struct Node {
    std::int64_t length;
    std::int64_t nulls;
  };
  struct Extent {
    std::int64_t offset;
    std::int64_t size;
  };

  void clear();
  void add_column(const table::Schema& schema, const table::ColumnSchema& column, const table::Cells& cells);
  /// A column of all the dictionary's texts.
  void add_dictionary(const base::Dictionary& dictionary);

  Bytes body;
  std::vector<Node> nodes;
  std::vector<Extent> buffers;
};

}  // namespace otfmill::output::arrow
