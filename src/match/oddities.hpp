#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace otfmill::match {

/// Some tracers write garbage for a length. No message holds more than 256 TiB.
constexpr bool is_plausible_length(std::uint64_t bytes) { return bytes <= std::uint64_t{1} << 48; }

/// Lines such as "3 sends without a receive", for what matching could not make sense of.
struct Oddities {
  std::vector<std::string> lines;

  void add(std::uint64_t number, std::string_view noun, std::string_view what) {
    if (number > 0) lines.push_back(base::counted(number, noun).append(" ").append(what));
  }

  template <class Items, class IsOdd>
  void count(const Items& items, IsOdd is_odd, std::string_view noun, std::string_view what) {
    add(static_cast<std::uint64_t>(std::count_if(items.begin(), items.end(), is_odd)), noun, what);
  }
};

}  // namespace otfmill::match
