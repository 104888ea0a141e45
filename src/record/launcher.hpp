#pragma once

// Saying a thing once for all ranks while MPI is not running, with the help of the launcher's variables.

namespace otfmill::record {

/// Whether this process gives the warnings that hold for all ranks: its launcher calls it rank 0, or it has none.
bool is_first_launched_rank();

/// Call this before reporting a fatal error. Other ranks than the first pause, so that if it has the same error, the
/// launcher ends them before they repeat it.
void let_first_rank_fail_first();

}  // namespace otfmill::record
