#pragma once

// Schemas and batches as the structures of Arrow's C data interface. The caller must release them.

#include <memory>
#include <string>
#include <vector>

#include "library/arrow/arrow_abi.hpp"
#include "library/arrow/arrow_batch.hpp"

namespace otfmill::library {

ArrowSchema export_schema(const table::Schema& schema);

/// A dictionary that may still grow, as Arrow strings. Batches share what they have in common of it.
class ExportedDictionary {
 public:
  ArrowArray current(const base::Dictionary& dictionary);

 private:
  void append(const std::string& text);

  /// Within their capacity these grow in place, beyond what earlier batches see.
  struct Texts {
    std::vector<std::int32_t> offsets{0};
    std::string bytes;
  };
  std::shared_ptr<Texts> texts_ = std::make_shared<Texts>();
};

/// Exports the batches of one table, without a copy.
class BatchExporter {
 public:
  ArrowArray export_batch(const ArrowBatch& batch);

 private:
  std::vector<ExportedDictionary> dictionaries_;
};

}  // namespace otfmill::library
