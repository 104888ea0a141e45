#pragma once

// Numbers to decimal text: the same text as printf's, several times faster. Each may scribble over the room that it
// needs beyond its result.

#include <bit>
#include <charconv>
#include <cstdint>

#include "format/wire.hpp"

namespace otfmill::output {

/// Enough for the largest double with 15 decimals.
constexpr std::size_t number_room = 336;

/// The eight decimal digits of a number below 10^8, one in each byte, the first in the lowest. Each step splits
/// all groups of digits at once.
inline std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t high = number / 10'000;
  const std::uint64_t fours = high | (number - high * 10'000) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x7f'0000'007f;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f'000f'000f'000f;
  return tens | (twos - tens * 10) << 8;
}

constexpr std::uint64_t ascii_zeros = 0x3030'3030'3030'3030;
constexpr std::uint64_t ten_to_the_8 = 100'000'000;

inline unsigned char* write_up_to_eight_digits(unsigned char* to, std::uint64_t number) {
  const std::uint64_t digits = eight_digits(number);
  const int leading_zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  format::store(to, (digits | ascii_zeros) >> (8 * leading_zeros));
  return to + 8 - leading_zeros;
}

inline unsigned char* write_unsigned(unsigned char* to, std::uint64_t number) {
  if (number < ten_to_the_8) return write_up_to_eight_digits(to, number);
  const std::uint64_t high = number / ten_to_the_8;
  if (high < ten_to_the_8) {
    to = write_up_to_eight_digits(to, high);
  } else {
    to = format::store(write_up_to_eight_digits(to, high / ten_to_the_8),
                       eight_digits(high % ten_to_the_8) | ascii_zeros);
  }
  return format::store(to, eight_digits(number % ten_to_the_8) | ascii_zeros);
}

inline unsigned char* write_signed(unsigned char* to, std::uint64_t bits) {
  if (bits >> 63 == 0) return write_unsigned(to, bits);
  *to = '-';
  return write_unsigned(to + 1, 0 - bits);
}

template <class... Precision>
unsigned char* write_with_library(unsigned char* to, double number, Precision... precision) {
  char* const text = reinterpret_cast<char*>(to);
  return reinterpret_cast<unsigned char*>(std::to_chars(text, text + number_room, number, precision...).ptr);
}

/// The shortest text that reads back as the same double, and as a double: "3.0", not "3".
inline unsigned char* write_shortest(unsigned char* to, double number) {
  if (number > 0 && number < 1e15 && static_cast<double>(static_cast<std::int64_t>(number)) == number) {
    to = write_unsigned(to, static_cast<std::uint64_t>(static_cast<std::int64_t>(number)));
  } else {
    unsigned char* const start = to;
    to = write_with_library(to, number);
    for (const unsigned char* letter = start; letter != to; ++letter) {
      if (*letter == '.' || *letter > '9') return to;
    }
  }
  return format::store(format::store(to, '.'), '0');
}

/// As "%.15f". The fraction times 10^15 fits in 128 bits, so it is rounded exactly.
inline unsigned char* write_fifteen_decimals(unsigned char* to, double number) {
  __extension__ using Wide = unsigned __int128;
  constexpr std::uint64_t scale = 1'000'000'000'000'000;
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  const std::uint64_t fraction_bits = 1075 - (bits >> 52);  // Out of range if it is negative, huge, tiny or NaN.
  if (fraction_bits - 1 >= 127) [[unlikely]]
    return write_with_library(to, number, std::chars_format::fixed, 15);

  const std::uint64_t mantissa = (bits & (hidden_bit - 1)) | hidden_bit;
  auto whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
  const std::uint64_t fraction = mantissa - (whole << (fraction_bits & 63));
  const Wide scaled = Wide{fraction} * scale;
  const auto halves = static_cast<std::uint64_t>(scaled >> (fraction_bits - 1));
  // The scale has 15 factors of two. Nothing is left below the last half if the fraction has all the others.
  const bool tie = static_cast<std::uint64_t>(std::countr_zero(fraction)) + 16 == fraction_bits;
  std::uint64_t decimals = (halves + (tie ? halves >> 1 & 1 : 1)) >> 1;
  if (decimals == scale) [[unlikely]] {
    decimals = 0;
    ++whole;
  }
  to = whole < 10 ? format::store(to, static_cast<unsigned char>('0' + whole)) : write_unsigned(to, whole);
  const std::uint64_t high = decimals / ten_to_the_8;
  // The first of sixteen digits is always 0, and becomes the point.
  to = format::store(to, (eight_digits(high) | ascii_zeros) - ('0' - '.'));
  return format::store(to, eight_digits(decimals - high * ten_to_the_8) | ascii_zeros);
}

}  // namespace otfmill::output
