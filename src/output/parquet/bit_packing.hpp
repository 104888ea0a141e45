#pragma once

#include <cstddef>
#include <cstdint>

namespace otfmill::output::parquet {

/// Values are packed this many at a time, which makes whole bytes at any width.
constexpr std::size_t pack_group = 32;
/// The room that `pack_bits` needs.
constexpr std::size_t pack_room = 4 * pack_group;

/// Writes the `pack_group` differences `values[i] - base`, each below 2^width, lowest bit first. The width is at
/// most 32.
unsigned char* pack_bits(const std::uint32_t* values, std::uint32_t base, unsigned width, unsigned char* to);

}  // namespace otfmill::output::parquet
