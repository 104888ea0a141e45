#pragma once

// Ctrl-C and SIGTERM stop the work at its next step, so that staged output is removed. A second one kills at once.

namespace otfmill::cli {

void catch_interruptions();

/// Throws if a signal has come.
void check_interruption();

/// Whether a signal has come. If so, the process should end with `die_of_interruption`.
bool interrupted();

/// Dies of that signal, as a shell expects.
[[noreturn]] void die_of_interruption();

}  // namespace otfmill::cli
