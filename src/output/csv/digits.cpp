#include "output/csv/digits.hpp"

#include <algorithm>
#include <cmath>

#include "format/vectorised.hpp"

namespace otfmill::output {
namespace {

/// Adding this rounds a double between -2^51 and 2^51 to an integer, and leaves that integer in the low bits.
constexpr double integer_shift = 0x1.8p52;

inline double nearest_integer(double number) { return number + integer_shift - integer_shift; }

inline std::uint64_t integer_bits(double integer) {
  return std::bit_cast<std::uint64_t>(integer + integer_shift) - std::bit_cast<std::uint64_t>(integer_shift);
}

inline double one_if(bool condition) {
  return std::bit_cast<double>((0 - std::uint64_t{condition}) & std::bit_cast<std::uint64_t>(1.0));
}

inline double rounded_down(double number) {
  const double nearest = nearest_integer(number);
  return nearest - one_if(nearest > number);
}

/// Splits each number into its whole part and two groups of eight decimals, the first of which starts with a 0.
OTFMILL_VECTORISED void split_decimals(const std::uint64_t* __restrict numbers, std::uint64_t* __restrict wholes,
                                       std::uint32_t* __restrict eights) {
  for (std::size_t i = 0; i < decimals_block; ++i) {
    const std::uint64_t out_of_range = 0 - std::uint64_t{numbers[i] >= std::bit_cast<std::uint64_t>(0x1p51)};
    const auto number = std::bit_cast<double>(numbers[i] & ~out_of_range);
    const double whole = rounded_down(number);
    // A fused multiply-add rounds once, so this is the exact product rounded to even, as printf does it.
    const double decimals = std::fma(number - whole, 1e15, integer_shift) - integer_shift;
    const double high = nearest_integer(std::fma(decimals, 1e-8, 0.5e-8 - 0.5));
    wholes[i] = integer_bits(whole) | out_of_range | (0 - std::uint64_t{decimals == 1e15});
    const std::uint64_t both = integer_bits(high) | integer_bits(std::fma(high, -1e8, decimals)) << 32;
    format::store(reinterpret_cast<unsigned char*>(eights + 2 * i), both);
  }
}

/// Halves the groups of digits until each is a character.
OTFMILL_VECTORISED void spell_decimals(const std::uint32_t* __restrict eights, std::uint16_t* __restrict characters) {
  std::array<std::uint16_t, 4 * decimals_block> fours;  // NOLINT(*-member-init): filled by the loop below.
  for (std::size_t i = 0; i < 2 * decimals_block; ++i) {
    fours[2 * i] = static_cast<std::uint16_t>(eights[i] / 10'000);
    fours[2 * i + 1] = static_cast<std::uint16_t>(eights[i] % 10'000);
  }
  const auto two_characters = [](std::uint16_t two) {
    return static_cast<std::uint16_t>(two / 10 | two % 10 << 8 | 0x3030);
  };
  for (std::size_t i = 0; i < fours.size(); ++i) {
    characters[2 * i] = two_characters(fours[i] / 100);
    characters[2 * i + 1] = two_characters(fours[i] % 100);
  }
  for (std::size_t i = 0; i < decimals_block; ++i) characters[8 * i] -= '0' - '.';
}

}  // namespace

void FifteenDecimals::prepare(std::span<const std::uint64_t> numbers) {
  std::array<std::uint64_t, decimals_block> padded;  // NOLINT(*-member-init): filled if it is used.
  if (numbers.size() < decimals_block) {
    std::fill(std::copy(numbers.begin(), numbers.end(), padded.begin()), padded.end(), 0);
    numbers = padded;
  }
  std::array<std::uint32_t, 2 * decimals_block> eights;  // NOLINT(*-member-init): filled by the next line.
  split_decimals(numbers.data(), wholes.data(), eights.data());
  spell_decimals(eights.data(), fractions.data());
}

}  // namespace otfmill::output
