// Going through the owners of time, against arithmetic on paper.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "scan/owners.hpp"

namespace otfmill::scan {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

/// From 0 to 100. Region 7 runs from 10 to 90, and calls region 8 from 40 to 50.
Owners nested_calls() {
  Owners owners;
  owners.frames.push_back({0, 100, 0, Owners::no_region, 0, 0});
  owners.frames.push_back({10, 90, 0, 7, 0, 3});
  owners.frames.push_back({40, 50, 1, 8, 1, 2});
  for (const Switch next : {Switch{10, 1, 7}, {40, 2, 8}, {50, 1, 7}, {90, 0, Owners::no_region}})
    owners.switches.push_back(next);
  return owners;
}

std::map<std::uint32_t, std::int64_t> times_until(Stretches& stretches, std::int64_t until) {
  std::map<std::uint32_t, std::int64_t> by_region;
  stretches.take_until(until, [&](const Switch& owner, std::int64_t time) {
    if (time != 0) by_region[owner.region] += time;
  });
  return by_region;
}

TEST(Stretches, GiveEachMomentOnce) {
  const Owners owners = nested_calls();
  Stretches stretches(owners);
  EXPECT_THAT(times_until(stretches, 40), ElementsAre(Pair(7, 30), Pair(Owners::no_region, 10)));
  stretches.skip_until(45);
  EXPECT_THAT(times_until(stretches, 20), IsEmpty());
  EXPECT_THAT(times_until(stretches, INT64_MAX), ElementsAre(Pair(7, 40), Pair(8, 5), Pair(Owners::no_region, 10)));
  EXPECT_THAT(times_until(stretches, INT64_MAX), IsEmpty());
}

TEST(Stretches, OfAPieceWithoutEventsAreNone) {
  const Owners owners;
  Stretches stretches(owners);
  EXPECT_THAT(times_until(stretches, INT64_MAX), IsEmpty());
}

TEST(Stretches, RefuseAPieceWhoseSwitchesWereNotAskedFor) {
  Owners owners = nested_calls();
  owners.switches.clear();
  EXPECT_THROW(Stretches{owners}, std::logic_error);
}

}  // namespace
}  // namespace otfmill::scan
