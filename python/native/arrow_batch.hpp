#pragma once

#include <memory>
#include <vector>

#include "native/arena.hpp"
#include "output/arrow/arrow_buffers.hpp"
#include "table/batch.hpp"

namespace otfmill::python {

/// A batch in Arrow's memory layout, which is that of the Arrow files. Dictionaries stay with the schema.
struct ArrowBatch {
  struct Column {
    SharedBytes body;
    std::vector<output::arrow::ArrowBuffers::Node> nodes;
    std::vector<output::arrow::ArrowBuffers::Extent> buffers;
  };

  ArrowBatch(const table::Batch& batch, Arena& arena);

  table::SchemaPtr schema;
  std::size_t rows;
  std::vector<Column> columns;
};

}  // namespace otfmill::python
