#include "native/arrow_batch.hpp"

namespace otfmill::python {

ArrowBatch::ArrowBatch(const table::Batch& batch, Arena& arena) : schema(batch.schema), rows(batch.rows()) {
  // One column at a time, so that it stays in the cache.
  thread_local output::arrow::ArrowBuffers scratch;
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    scratch.clear();
    scratch.add_column(*schema, schema->columns[index], batch.columns[index]);
    columns.push_back({arena.copy(scratch.body), scratch.nodes, scratch.buffers});
  }
}

}  // namespace otfmill::python
