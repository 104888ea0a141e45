#pragma once

// Marks a plain loop that the compiler also builds for AVX2. The loader picks the version that the CPU can run.
// Sanitizers are not ready when the loader makes that choice.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(OTFMILL_SANITIZED)
#define OTFMILL_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define OTFMILL_VECTORISED
#endif
