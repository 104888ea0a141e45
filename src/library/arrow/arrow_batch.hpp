#pragma once

#include <memory>
#include <span>
#include <vector>

#include "library/arrow/arena.hpp"
#include "output/arrow/arrow_buffers.hpp"
#include "table/batch.hpp"

namespace otfmill::library {

/// A batch in Arrow's memory layout, which is that of the Arrow files. Dictionaries stay with the schema.
struct ArrowBatch {
  struct Column {
    SharedBytes body;
    std::vector<output::arrow::ArrowBuffers::Node> nodes;
    std::vector<output::arrow::ArrowBuffers::Extent> buffers;
  };

  /// Of the batch's columns at the places `kept`, which `schema` describes.
  ArrowBatch(const table::Batch& batch, std::span<const std::size_t> kept, table::SchemaPtr schema, Arena& arena);

  table::SchemaPtr schema;
  std::size_t rows;
  std::vector<Column> columns;
};

}  // namespace otfmill::library
