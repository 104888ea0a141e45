#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "library/table_source.hpp"
#include "native/arrow_export.hpp"

namespace otfmill::python {

/// One pass over a table's batches, for one thread at a time.
class Reader {
 public:
  /// The batches are `ArrowBatch`es.
  Reader(table::SchemaPtr schema, Stream<library::Packed> batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  /// The caller must release the array. At the end this issues the warnings, and gives nothing.
  std::optional<ArrowArray> next();

  [[nodiscard]] const table::Schema& schema() const { return *schema_; }

 private:
  table::SchemaPtr schema_;
  Stream<library::Packed> batches_;
  BatchExporter exporter_;
  bool ended_ = false;
};

/// The caller must release the stream.
ArrowArrayStream export_stream(std::unique_ptr<Reader> reader);

/// A table that can be read any number of times.
struct Rows {
  /// A table of the trace, which each pass reads anew. A wrong name or selection is refused here.
  static Rows of_trace(const Trace& trace, const std::string& name, const ReadOptions& options);
  static Rows in_memory(const table::Batch& batch);

  [[nodiscard]] std::unique_ptr<Reader> read() const { return std::make_unique<Reader>(schema, open()); }

  table::SchemaPtr schema;
  /// If it is known without reading.
  std::optional<std::size_t> count;
  std::function<Stream<library::Packed>()> open;
};

}  // namespace otfmill::python
