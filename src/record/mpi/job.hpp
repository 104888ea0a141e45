#pragma once

// The steps of a recording that all ranks take together.

#include <functional>

namespace otfmill::record::job {

/// Just after MPI has started.
void begin();

/// Records the call of MPI_Finalize that `mpi` makes, inside which the archive is written.
int finalize(const std::function<int()>& mpi);

}  // namespace otfmill::record::job
