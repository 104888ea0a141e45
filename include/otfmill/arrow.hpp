#pragma once

#include <string>

#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

/// Of Apache Arrow's C stream interface. Arrow, nanoarrow and DuckDB each have a header that defines it.
struct ArrowArrayStream;

namespace otfmill {

class Trace;

/// Makes `out` a stream of the batches of `trace.table(name, read)`, which the caller must release. A wrong name or
/// selection throws here. A fault that is met later becomes the stream's error.
void export_arrow(const Trace& trace, const std::string& name, ArrowArrayStream* out, const ReadOptions& read = {});

/// The same for rows in memory, such as an analysis's.
void export_arrow(const Table& table, ArrowArrayStream* out);

}  // namespace otfmill
