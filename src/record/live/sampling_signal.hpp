#pragma once

// The signal of the sampling timers, shared with the program. It is SIGURG, which few programs use and which is ignored
// by default, so that no accident with it ends a process. Handlers that the program sets for it get all the others.

#include <sys/types.h>
#include <ucontext.h>

#include <csignal>

namespace otfmill::record::sampling_signal {

/// From now on the program cannot block the signal, unless it has a handler for it.
void keep_unblocked();
/// For a thread that may have inherited a mask.
void unblock_in_this_thread();

void install(void (*on_timer)(const ucontext_t& interrupted));
sigevent event_for(pid_t thread);

}  // namespace otfmill::record::sampling_signal
