#pragma once

#include "otfmill/trace.hpp"
#include "tables/table_set.hpp"

namespace otfmill::library {

/// Throws `UsageError` unless `name` is that of one table.
tables::ChosenTable choose_table(const trace::Archive& archive, const std::string& name);

/// A batch in the form that its reader wants.
using Packed = std::shared_ptr<const void>;
/// Runs on the thread that made the batch, while that is still in its cache. It may take the batch's columns.
using Packer = std::function<Packed(tables::Batch&)>;

Stream<Packed> packed_batches(Trace trace, const std::string& name, ReadOptions options, Packer pack);

Stream<Table> table_batches(Trace trace, const std::string& name, ReadOptions options);

}  // namespace otfmill::library
