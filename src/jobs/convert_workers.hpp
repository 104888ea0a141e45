#pragma once

// The scan of a conversion: each thread builds rows, encodes them and writes them.

#include <span>

#include "convert/tables/table_set.hpp"
#include "output/file_set.hpp"

namespace otfmill::jobs {

/// Where a conversion's rows go. It is known only once the scan has been planned.
struct Staging {
  output::FileSet* files = nullptr;
  /// Tells apart the processes that write into one folder.
  std::size_t share = 0;
};

/// The files are named by `staged_part_name`.
void start_writing_tables(scan::Scanner& scanner, std::span<conversion::ChosenTable> tables, const Staging& staging);

/// The files get their final names, but no extension.
void start_writing_fastotf2(scan::Scanner& scanner, const output::FileFormat& format, bool sorted,
                            const Staging& staging);

}  // namespace otfmill::jobs
