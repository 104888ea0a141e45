#pragma once

#include <vector>

#include "record/mpi/communicators.hpp"

namespace otfmill::record {

/// This rank's neighbours in a Cartesian or graph communicator, without their group.
Neighbourhood neighbours_in(MPI_Comm comm);

/// The group of these ranks of the communicator, which may repeat or be MPI_PROC_NULL.
MPI_Group group_of(MPI_Comm comm, std::vector<int> ranks);

}  // namespace otfmill::record
