#pragma once

// What mpirun, mpiexec or srun tell a process through its environment. This needs no MPI.

#include <string>

namespace otfmill::cli {

/// The number of ranks that this process was started as one of. It is 1 without a launcher, and also in a batch
/// script or an interactive shell, however large their allocation.
unsigned launched_ranks();

/// Whether there are several ranks, and the user has not said that each has a job of its own.
bool ranks_share_a_job();

/// Throws `UsageError`, ending with `advice`, if each of the ranks that share a job is about to do all of it.
void refuse_several_ranks(const std::string& advice);

/// Goes on as the program of this name in the same folder, with the same arguments.
[[noreturn]] void become_sibling(const std::string& name, char** argv);

}  // namespace otfmill::cli
