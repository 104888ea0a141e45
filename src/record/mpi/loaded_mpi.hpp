#pragma once

// Finds the MPI that the program has loaded, in whatever scope. If that is not the kind that this recorder was built
// for, these end the process, since every handle would be misread.

#include <atomic>

namespace otfmill::record {

/// Finds the function that this library's `symbol` hides, and keeps it in `slot`.
void* resolve(const char* symbol, std::atomic<void*>& slot);

/// Whether the program's calls of `symbol` go to another tool before they can reach this library.
bool is_taken_by_other_tool(const char* symbol);

}  // namespace otfmill::record
