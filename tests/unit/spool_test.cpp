// Spools and their parts, against the standard library.

#include "scan/spool.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/flat_map.hpp"

namespace otfmill {
namespace {

/// Its size is no multiple of the packer's groups.
struct Timed {
  std::int64_t time;
  std::int64_t number;
  std::uint64_t noise;

  [[nodiscard]] scan::SortKey order() const { return {time, number, 0}; }
  auto operator<=>(const Timed&) const = default;
};

class Spooling : public ::testing::Test {
 protected:
  /// Streams one after the other, each nearly in order. `step_bits` of 0 makes all times equal.
  std::vector<Timed> streams(int count, int length, unsigned step_bits) {
    std::vector<Timed> records;
    for (int stream = 0; stream < count; ++stream) {
      std::int64_t time = -1000;
      for (int index = 0; index < length; ++index) {
        const auto step = static_cast<std::int64_t>(random() % (std::uint64_t{1} << step_bits));
        time += index % 50 == 0 ? -step : step;
        records.push_back({time, std::ssize(records), random() >> random() % 64});
      }
    }
    return records;
  }

  static scan::Spool<Timed> spool_of(scan::Scratch& scratch, const std::vector<Timed>& records) {
    scan::Spool<Timed> spool(scratch);
    for (const Timed& record : records) spool.push(record);
    spool.flush();
    return spool;
  }

  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(Spooling, PackedRecordsComeBackTheSame) {
  for (const std::size_t words : {1, 2, 3, 7, 16}) {
    for (const std::size_t count : {1, 2, 100}) {
      std::vector<std::uint64_t> given((count + 1) * words);
      for (std::size_t index = 0; index < given.size(); ++index) given[index] = random() >> index % words * 9 % 64;
      format::Bytes packed;
      scan::pack_records(given.data(), count, 8 * words, packed);
      std::vector<std::uint64_t> found(given.size());
      scan::unpack_records(packed, count, 8 * words, found.data());
      given.resize(count * words);
      found.resize(count * words);
      EXPECT_EQ(found, given);
    }
  }
}

TEST_F(Spooling, RecordsComeOutSortedWithAnyMemory) {
  for (const std::uint64_t memory : {0, 100'000'000}) {
    for (const unsigned step_bits : {0, 3, 50}) {
      scan::Scratch scratch({.memory_bytes = memory}, 1);
      std::vector<Timed> records = streams(11, 1500, step_bits);
      std::vector<Timed> found;
      spool_of(scratch, records).each([&](const Timed& record) { found.push_back(record); });
      std::ranges::sort(records);
      EXPECT_TRUE(found == records) << memory << " bytes, steps of " << step_bits << " bits";
    }
  }
}

TEST_F(Spooling, EachMomentComesOnceAndWholeAlsoBackwards) {
  for (const unsigned step_bits : {0, 2}) {
    scan::Scratch scratch({}, 1);
    const std::vector<Timed> records = streams(5, 3000, step_bits);
    std::map<std::int64_t, std::size_t, std::greater<>> counts;
    for (const Timed& record : records) ++counts[record.time];
    std::vector<std::pair<const std::int64_t, std::size_t>> found;
    const auto visit = [&](std::span<const Timed> moment) { found.emplace_back(moment[0].time, moment.size()); };
    spool_of(scratch, records).each_moment(visit, true);
    EXPECT_TRUE(std::ranges::equal(found, counts));
  }
}

TEST_F(Spooling, AFlatMapKeepsWhatAMapKeeps) {
  base::FlatMap<int> flat;
  std::map<std::uint64_t, int> plain;
  for (int round = 0; round < 20'000; ++round) {
    const std::uint64_t key = random() % 300 << random() % 3 * 27;
    ASSERT_EQ(flat.find(key) != nullptr, plain.contains(key));
    ASSERT_EQ(flat.find_or_add(key, round), plain.try_emplace(key, round).first->second);
    if (random() % 2 == 0) continue;
    flat.erase(key);
    plain.erase(key);
  }
  std::size_t values = 0;
  flat.each_value([&](int /*value*/) { ++values; });
  EXPECT_EQ(values, plain.size());
}

}  // namespace
}  // namespace otfmill
