#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>
#include <iterator>

namespace otfmill::base {
namespace {

std::string in_thousands(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const double size = std::abs(value);
  const int decimals = unit == units.begin() || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  unsigned char all_bits = 0;
  for (const char byte : bytes) all_bits |= static_cast<unsigned char>(byte);
  if (all_bits < 0x80) return std::string(bytes);
  std::string text;
  text.reserve(bytes.size());
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string printable(std::string_view bytes) {
  const std::string text = valid_utf8(bytes);
  std::string shown;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const std::uint32_t character = utf8::unchecked::next(next);
    const bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
    const bool reorders = (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
    if (control)
      shown += fmt::format("\\x{:02x}", character);
    else if (reorders)
      shown += fmt::format("\\u{:04x}", character);
    else
      shown.append(start, next);
  }
  return shown;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
           std::string_view("_%+,./:=@-").find(byte) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char byte : text) quoted += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return quoted + "'";
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string with_separators(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_separators(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_separators(number), noun, number == 1 ? "" : "s");
}

std::string duration_text(double nanoseconds) { return in_thousands(nanoseconds, {"ns", "µs", "ms", "s"}); }

std::string size_text(double bytes) { return in_thousands(bytes, {"B", "kB", "MB", "GB", "TB"}); }

std::string energy_text(double joules) { return in_thousands(joules, {"J", "kJ", "MJ", "GJ"}); }

}  // namespace otfmill::base
