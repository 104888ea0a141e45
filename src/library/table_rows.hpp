#pragma once

#include "otfmill/table.hpp"
#include "table/batch.hpp"

/// The rows behind a public `Table`, whose header names no internal namespace.
struct otfmill::detail::Batch : table::Batch {
  explicit Batch(table::Batch rows) : table::Batch(std::move(rows)) {}
};
