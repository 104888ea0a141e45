#pragma once

#include "convert/tables/table_set.hpp"
#include "otfmill/trace.hpp"

namespace otfmill::library {

/// Throws `UsageError` unless `name` is that of one table.
conversion::ChosenTable choose_table(const trace::Archive& archive, const std::string& name);

/// A batch in the form that its reader wants.
using Packed = std::shared_ptr<const void>;
/// Runs on the thread that made the batch, while that is still in its cache. It may take the batch's columns.
using Packer = std::function<Packed(table::Batch&)>;

Stream<Packed> packed_batches(Trace trace, const std::string& name, ReadOptions options, Packer pack);

Stream<Table> table_batches(Trace trace, const std::string& name, ReadOptions options);

}  // namespace otfmill::library
