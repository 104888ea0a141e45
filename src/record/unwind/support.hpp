#pragma once

#include <dlfcn.h>

// Unwinding in a signal handler needs `_dl_find_object`, which takes no lock. It came with this macro, in glibc 2.35.
#if defined(__x86_64__) && defined(DLFO_EH_SEGMENT_TYPE)
#define OTFMILL_CAN_UNWIND 1
#else
#define OTFMILL_CAN_UNWIND 0
#endif
