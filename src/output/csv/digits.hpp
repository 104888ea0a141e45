#pragma once

// Numbers to decimal text: the same text as printf's, several times faster. Each may scribble over the room that it
// needs beyond its result.

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <span>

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

/// The text of each number below 1,000, and in the last byte its length.
inline constexpr std::array<std::array<unsigned char, 4>, 1000> small_numbers = [] {
  std::array<std::array<unsigned char, 4>, 1000> texts{};
  for (std::size_t number = 0; number < texts.size(); ++number) {
    std::size_t length = number < 10 ? 1 : number < 100 ? 2 : 3;
    texts[number][3] = static_cast<unsigned char>(length);
    for (std::size_t rest = number; length > 0; rest /= 10)
      texts[number][--length] = static_cast<unsigned char>('0' + rest % 10);
  }
  return texts;
}();

/// The same as `write_unsigned`, for numbers that mostly have few digits.
inline unsigned char* write_small_or_large(unsigned char* to, std::uint64_t number) {
  if (number >= small_numbers.size()) return write_unsigned(to, number);
  format::store(to, small_numbers[number]);
  return to + small_numbers[number][3];
}

inline unsigned char* write_signed(unsigned char* to, std::uint64_t bits) {
  if (bits >> 63 == 0) return write_small_or_large(to, bits);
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

/// Numbers are prepared for "%.15f" this many at a time.
constexpr std::size_t decimals_block = 128;

/// The whole part of each number, and its point with fifteen decimals.
struct FifteenDecimals {
  /// Stands for a number that is negative, too large or not finite, or whose decimals round up to a whole.
  static constexpr std::uint64_t unprepared = UINT64_MAX;

  std::array<std::uint64_t, decimals_block> wholes;
  std::array<std::uint16_t, 8 * decimals_block> fractions;  ///< Sixteen characters for each.

  /// `numbers` are the bits of at most `decimals_block` doubles.
  void prepare(std::span<const std::uint64_t> numbers);

  /// As "%.15f", of the number that had this index.
  unsigned char* write(unsigned char* to, std::size_t index, double number) const {
    const std::uint64_t whole = wholes[index];
    if (whole == unprepared) [[unlikely]]
      return write_with_library(to, number, std::chars_format::fixed, 15);
    to = write_small_or_large(to, whole);
    std::memcpy(to, &fractions[8 * index], 16);
    return to + 16;
  }
};

}  // namespace otfmill::output
