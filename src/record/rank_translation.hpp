#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace otfmill::record {

/// The world rank of each of a group's `size` members, for an MPI that finds a rank by searching a list. Searching the
/// whole world for each member would take quadratic time. But most groups are a few runs with a constant stride, so
/// this guesses how a run goes on, and checks the guess by searching a short list.
///
/// `search_world(member)` gives a world rank, or a negative number. `count_right(first, guesses)` says for how many of
/// the members from `first` on the guesses hold.
std::vector<int> translate_by_runs(int size, int world_size, auto search_world, auto count_right) {
  constexpr int most_guesses = 64;
  std::vector<int> ranks;
  std::vector<int> guesses;
  for (int wanted = 0; std::ssize(ranks) < size;) {
    guesses.clear();
    const int known = static_cast<int>(ranks.size());
    if (known >= 2 && std::min(ranks[known - 1], ranks[known - 2]) >= 0) {
      const int stride = ranks[known - 1] - ranks[known - 2];
      for (int next = ranks.back() + stride;
           std::ssize(guesses) < std::min(wanted, size - known) && next >= 0 && next < world_size; next += stride)
        guesses.push_back(next);
    }
    const int right = guesses.empty() ? 0 : count_right(known, guesses);
    ranks.insert(ranks.end(), guesses.begin(), guesses.begin() + right);
    if (right > 0 && right == std::ssize(guesses)) {
      wanted = std::min(2 * wanted, most_guesses);
    } else {
      ranks.push_back(search_world(known + right));
      wanted = 2;
    }
  }
  return ranks;
}

}  // namespace otfmill::record
