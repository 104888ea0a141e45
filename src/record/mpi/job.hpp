#pragma once

// The steps of a recording that all ranks take together.

namespace otfmill::record::job {

/// Ends the process if it has loaded the other family of MPI, whose handles would crash this one.
void refuse_other_mpi();

/// Just after MPI has started.
void begin();

/// Inside MPI_Finalize's region: waits for all ranks, and compares the clocks again.
void synchronise();

/// After that region and before MPI ends: closes every rank's files, and has rank 0 make the archive.
void finish();

}  // namespace otfmill::record::job
