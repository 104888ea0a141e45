#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/note.hpp"
#include "base/text.hpp"
#include "scan/scanner.hpp"

namespace otfmill::match {

/// Some tracers write garbage for a length. No message holds more than 256 TiB.
constexpr bool is_plausible_length(std::uint64_t bytes) { return bytes <= std::uint64_t{1} << 48; }

/// The selected threads and, since a message's partner may be anywhere, all others as peers.
inline std::vector<scan::Reach> all_threads(const scan::Scanner& scanner) {
  std::vector<scan::Reach> reach =
      scan::with_peers(scanner.archive(), scanner.filter(), [](const auto& /*location*/) { return true; });
  for (const trace::Location& location : scanner.archive().locations()) {
    if (location.type == LocationType::metric) reach[location.index] = scan::Reach::none;
  }
  return reach;
}

/// Notes such as "3 sends without a receive", for what matching could not make sense of.
struct Oddities {
  base::Notes notes;

  void add(std::uint64_t number, std::string_view noun, std::string_view what) {
    if (number > 0)
      notes.push_back({base::Note::Kind::distortion, base::counted(number, noun).append(" ").append(what)});
  }

  template <class Items, class IsOdd>
  void count(const Items& items, IsOdd is_odd, std::string_view noun, std::string_view what) {
    add(static_cast<std::uint64_t>(std::count_if(items.begin(), items.end(), is_odd)), noun, what);
  }
};

}  // namespace otfmill::match
