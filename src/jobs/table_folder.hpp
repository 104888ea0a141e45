#pragma once

// The output folder of the `tables` layout: DIR/TABLE/part-NNNNN.EXT.

#include <span>
#include <string>
#include <string_view>

#include "output/file_set.hpp"
#include "output/staging.hpp"

namespace otfmill::jobs {

/// What a part is called while it is staged. Sorting by name puts a table's parts in order.
std::string staged_part_name(std::string_view table, std::size_t share, std::size_t part);
std::string_view table_of(const output::WrittenFile& staged);

/// Throws `FileError` if the folder holds a part of any of our tables, in any format.
void require_no_tables(const std::string& folder);

/// Gives the staged parts their final names, after taking all old parts away. Other files are left alone.
void publish_tables(const output::StagingFolder& staging, std::span<const output::WrittenFile> staged,
                    std::string_view extension);

}  // namespace otfmill::jobs
