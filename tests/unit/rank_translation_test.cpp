#include "record/rank_translation.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace otfmill::record {
namespace {

constexpr int world_size = 10'000;

/// Translates as Open MPI does, by searching a list from its start, and returns the number of comparisons.
std::int64_t comparisons_to_translate(const std::vector<int>& group) {
  std::int64_t comparisons = 0;
  const auto search_world = [&](int member) {
    comparisons += group.at(member) < 0 ? world_size : group.at(member) + 1;
    return group.at(member);
  };
  const auto count_right = [&](int first, const std::vector<int>& guesses) {
    comparisons += std::ssize(guesses) * std::ssize(guesses);
    for (const int guess : guesses) EXPECT_TRUE(guess >= 0 && guess < world_size);
    EXPECT_LE(first + guesses.size(), group.size());
    return static_cast<int>(std::mismatch(guesses.begin(), guesses.end(), group.begin() + first).first -
                            guesses.begin());
  };
  EXPECT_EQ(translate_by_runs(static_cast<int>(group.size()), world_size, search_world, count_right), group);
  return comparisons;
}

std::vector<int> ranks_where(bool (*chosen)(int)) {
  std::vector<int> group(world_size);
  std::iota(group.begin(), group.end(), 0);
  std::erase_if(group, std::not_fn(chosen));
  return group;
}

TEST(RankTranslation, IsLinearForRegularGroups) {
  const std::vector<int> all = ranks_where([](int) { return true; });
  const std::vector<int> reversed(all.rbegin(), all.rend());
  for (const std::vector<int>& group : {all, reversed, ranks_where([](int rank) { return rank % 2 == 1; }),
                                        ranks_where([](int rank) { return rank / 20 % 20 == 7; })})
    EXPECT_LT(comparisons_to_translate(group), 70 * world_size);
}

TEST(RankTranslation, IsRightForAnyGroup) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test is to repeat.
  for (int size = 0; size < 200; ++size) {
    std::vector<int> group(size);
    std::iota(group.begin(), group.end(), world_size - size);
    std::shuffle(group.begin() + size / 3, group.end() - size / 3, random);
    if (size % 4 == 3) group[random() % size] = -1;
    comparisons_to_translate(group);
  }
}

}  // namespace
}  // namespace otfmill::record
