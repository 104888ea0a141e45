#pragma once

// The second step of matching: from records to operations, with each request's posting and completion joined.

#include <span>

#include "tables/mpi_records.hpp"

namespace otfmill::tables {

/// Moves what the threads of one process hold to the ends of the lists in `traffic`, in the order of posting.
void add_operations(std::span<MpiRecords* const> threads, MpiTraffic& traffic);

}  // namespace otfmill::tables
