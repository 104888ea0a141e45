#pragma once

// The scan of a conversion: each thread builds rows, encodes them and writes them.

#include <span>

#include "output/file_set.hpp"
#include "tables/table_set.hpp"
#include "trace/scan.hpp"

namespace otfmill::commands {

/// The files are named by `staged_part_name`.
trace::ScanReport scan_into_tables(const trace::ScanPlan& plan, trace::ScanOptions options,
                                   std::span<const tables::ChosenTable> tables, std::size_t share,
                                   output::FileSet& files);

/// The files get their final names, but no extension.
trace::ScanReport scan_into_fastotf2(const trace::ScanPlan& plan, trace::ScanOptions options,
                                     const output::FileFormat& format, bool sorted, output::FileSet& files);

}  // namespace otfmill::commands
