#pragma once

// The second step of matching: from records to operations, with each request's posting and completion joined.

#include <vector>

#include "match/mpi_traffic.hpp"

namespace otfmill::match {

/// Adds the operations of one process to the lists in `traffic`, in the order of posting.
void add_operations(std::vector<std::deque<MpiRecord>> threads, MpiTraffic& traffic);

}  // namespace otfmill::match
