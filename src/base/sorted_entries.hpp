#pragma once

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace otfmill::base {

/// The entries of a map, or of a list of keys with their values, by `weight(value)` from the largest down, and then by
/// key.
template <class Map, class Weight>
auto largest_first(Map map, Weight weight) {
  using Entry = Map::value_type;
  std::vector<std::pair<std::remove_const_t<typename Entry::first_type>, typename Entry::second_type>> entries(
      std::make_move_iterator(map.begin()), std::make_move_iterator(map.end()));
  std::sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) {
    return weight(a.second) != weight(b.second) ? weight(a.second) > weight(b.second) : a.first < b.first;
  });
  return entries;
}

}  // namespace otfmill::base
