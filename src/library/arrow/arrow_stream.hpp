// Tables as streams of Arrow's C interface.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "library/arrow/arrow_export.hpp"
#include "library/table_source.hpp"

namespace otfmill::library {

/// One pass over a table's batches, for one thread at a time.
class ArrowReader {
 public:
  /// The batches are `ArrowBatch`es.
  ArrowReader(table::SchemaPtr schema, Stream<Packed> batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  /// The caller must release the array. At the end this calls `warn`, and gives nothing.
  std::optional<ArrowArray> next();

  [[nodiscard]] const table::Schema& schema() const { return *schema_; }

  std::function<void(std::vector<std::string> warnings)> warn;
  /// Gives what a stream says of an error.
  std::function<std::string(const std::exception&)> describe = &std::exception::what;

 private:
  table::SchemaPtr schema_;
  Stream<Packed> batches_;
  BatchExporter exporter_;
  bool ended_ = false;
};

/// The caller must release the stream.
ArrowArrayStream export_stream(std::unique_ptr<ArrowReader> reader);

/// A table that can be read any number of times.
struct ArrowTable {
  /// A table of the trace, which each pass reads anew. It has the named columns, or all if there are none. A wrong name
  /// or selection is refused here.
  static ArrowTable of_trace(const Trace& trace, const std::string& name, const std::vector<std::string>& columns,
                             const Selection& selection);
  static ArrowTable in_memory(const table::Batch& batch);

  [[nodiscard]] std::unique_ptr<ArrowReader> read(const ReadOptions& options) const {
    return std::make_unique<ArrowReader>(schema, open(options));
  }

  table::SchemaPtr schema;
  /// If it is known without reading.
  std::optional<std::size_t> count;
  std::function<Stream<Packed>(const ReadOptions&)> open;
};

}  // namespace otfmill::library
