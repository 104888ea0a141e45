#pragma once

#include <bit>
#include <cstdint>

// Marks a plain loop that the compiler also builds for AVX2. The loader picks the version that the CPU can run.
// Sanitizers are not ready when the loader makes that choice.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(OTFMILL_SANITIZED)
#define OTFMILL_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define OTFMILL_VECTORISED
#endif

namespace otfmill::format {

/// A double holds each half of an integer exactly, so their sum rounds once, as a cast does; but it vectorises.
inline double rounded_to_double(std::uint64_t bits, bool is_signed) {
  const std::uint64_t offset = 0x4530'0000'0000'0000U | std::uint64_t{is_signed} << 31;
  const double high = std::bit_cast<double>((bits >> 32) ^ offset) - std::bit_cast<double>(offset | 1U << 20);
  return high + std::bit_cast<double>((bits & UINT32_MAX) | 0x4330'0000'0000'0000U);
}

}  // namespace otfmill::format
