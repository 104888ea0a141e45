#pragma once

// Text from a trace is any bytes. These make it safe to store and to show.

#include <cstdint>
#include <string>
#include <string_view>

namespace otfmill::base {

/// With U+FFFD in place of what is not UTF-8.
std::string valid_utf8(std::string_view bytes);

/// Valid UTF-8 with control characters spelled out (`\x1b`), so that it cannot steer a terminal.
std::string printable(std::string_view bytes);

/// Whether a byte of UTF-8 is the first of its character.
constexpr bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

/// In quotes, unless a shell takes it as one word without.
std::string shell_word(std::string_view text);

std::string lower_case(std::string_view text);

/// Such as "16,722,848".
std::string with_separators(std::uint64_t number);

/// Such as "1 file" or "1,024 files".
std::string counted(std::uint64_t number, std::string_view noun);

/// Such as "1.25 s" or "310 µs".
std::string duration_text(double nanoseconds);

/// Such as "233 MB", in powers of 1000.
std::string size_text(double bytes);

/// Such as "20.9 kJ".
std::string energy_text(double joules);

}  // namespace otfmill::base
