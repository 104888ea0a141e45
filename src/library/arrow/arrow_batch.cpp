#include "library/arrow/arrow_batch.hpp"

namespace otfmill::library {

ArrowBatch::ArrowBatch(const table::Batch& batch, std::span<const std::size_t> kept, table::SchemaPtr schema,
                       Arena& arena)
    : schema(std::move(schema)), rows(batch.rows()) {
  // One column at a time, so that it stays in the cache.
  thread_local output::arrow::ArrowBuffers scratch;
  for (const std::size_t index : kept) {
    scratch.clear();
    scratch.add_column(*batch.schema, batch.schema->columns[index], batch.columns[index]);
    columns.push_back({arena.copy(scratch.body), scratch.nodes, scratch.buffers});
  }
}

}  // namespace otfmill::library
