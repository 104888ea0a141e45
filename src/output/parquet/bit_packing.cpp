#include "output/parquet/bit_packing.hpp"

#include <array>
#include <utility>

#include "format/wire.hpp"

namespace otfmill::output::parquet {
namespace {

/// Inlined with a constant width, this unrolls to shifts by constants, without a branch.
[[gnu::always_inline]] inline void pack_at_width(const std::uint64_t* __restrict values, std::uint64_t base,
                                                 unsigned width, unsigned char* __restrict to) {
  std::uint64_t word = 0;
  unsigned used = 0;
#pragma GCC unroll 32
  for (std::size_t i = 0; i < pack_group; ++i) {
    const std::uint64_t value = values[i] - base;
    word |= value << used;
    used += width;
    if (used >= 64) {
      to = format::store(to, word);
      used -= 64;
      word = used == 0 ? 0 : value >> (width - used);
    }
  }
  if (used > 0) format::store(to, word);
}

template <unsigned Width>
void pack_fixed(const std::uint64_t* values, std::uint64_t base, unsigned char* to) {
  pack_at_width(values, base, Width, to);
}

template <unsigned... Widths>
constexpr auto packers_for(std::integer_sequence<unsigned, Widths...> /*widths*/) {
  return std::array{&pack_fixed<Widths + 1>...};
}

}  // namespace

unsigned char* pack_bits(const std::uint64_t* values, std::uint64_t base, unsigned width, unsigned char* to) {
  static constexpr auto common_widths = packers_for(std::make_integer_sequence<unsigned, 32>());
  if (width > common_widths.size())
    pack_at_width(values, base, width, to);
  else if (width > 0)
    common_widths[width - 1](values, base, to);
  return to + width * pack_group / 8;
}

}  // namespace otfmill::output::parquet
