#include "output/parquet/bit_packing.hpp"

#include <array>
#include <utility>

#include "format/vectorised.hpp"
#include "format/wire.hpp"

namespace otfmill::output::parquet {
namespace {

using Pairs = std::array<std::uint64_t, pack_group / 2>;

/// This unrolls to shifts by constants, without a branch.
template <unsigned PairWidth>
void pack_pairs(const Pairs& pairs, unsigned char* __restrict to) {
  std::uint64_t word = 0;
  unsigned used = 0;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < pack_group / 2; ++i) {
    word |= pairs[i] << used;
    used += PairWidth;
    if (used >= 64) {
      to = format::store(to, word);
      used -= 64;
      word = used == 0 ? 0 : pairs[i] >> (PairWidth - used);
    }
  }
  if (used > 0) format::store(to, word);
}

constexpr auto pair_packers = []<unsigned... Widths>(std::integer_sequence<unsigned, Widths...>) {
  return std::array{&pack_pairs<2 * (Widths + 1)>...};
}
(std::make_integer_sequence<unsigned, 32>());

/// Vector code joins neighbours, which halves the work that is left.
OTFMILL_VECTORISED void pack_group_of(const std::uint32_t* values, std::uint32_t base, unsigned width,
                                      unsigned char* to) {
  Pairs pairs;  // NOLINT(*-member-init): filled by the loop below.
  const std::uint64_t both_bases = std::uint64_t{base} << 32 | base;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < pack_group / 2; ++i) {
    const auto two = format::load<std::uint64_t>(reinterpret_cast<const unsigned char*>(values + 2 * i)) - both_bases;
    pairs[i] = (two & UINT32_MAX) | two >> 32 << width;
  }
  pair_packers[width - 1](pairs, to);
}

}  // namespace

unsigned char* pack_bits(const std::uint32_t* values, std::uint32_t base, unsigned width, unsigned char* to) {
  if (width > 0) pack_group_of(values, base, width, to);
  return to + width * pack_group / 8;
}

}  // namespace otfmill::output::parquet
