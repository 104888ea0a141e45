#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace otfmill::base {

/// The entries of a map, by `weight(value)` from the largest down, and then by key.
template <class Map, class Weight>
auto largest_first(Map map, Weight weight) {
  std::vector<std::pair<typename Map::key_type, typename Map::mapped_type>> entries(
      std::make_move_iterator(map.begin()), std::make_move_iterator(map.end()));
  std::sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) {
    return weight(a.second) != weight(b.second) ? weight(a.second) > weight(b.second) : a.first < b.first;
  });
  return entries;
}

}  // namespace otfmill::base
