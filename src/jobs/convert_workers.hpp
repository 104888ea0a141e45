#pragma once

// The scan of a conversion: each thread builds rows, encodes them and writes them.

#include <span>

#include "convert/tables/table_set.hpp"
#include "output/file_set.hpp"
#include "scan/scan.hpp"

namespace otfmill::jobs {

/// The files are named by `staged_part_name`.
scan::ScanReport scan_into_tables(const scan::ScanPlan& plan, scan::ScanOptions options,
                                  std::span<const conversion::ChosenTable> tables, std::size_t share,
                                  output::FileSet& files);

/// The files get their final names, but no extension.
scan::ScanReport scan_into_fastotf2(const scan::ScanPlan& plan, scan::ScanOptions options,
                                    const output::FileFormat& format, bool sorted, output::FileSet& files);

}  // namespace otfmill::jobs
