#pragma once

#include <vector>

#include "record/mpi/mpi_header.hpp"

namespace otfmill::record {

/// Each member's rank in MPI_COMM_WORLD, or MPI_UNDEFINED for one of another job.
std::vector<int> world_ranks_of(MPI_Group group);

}  // namespace otfmill::record
