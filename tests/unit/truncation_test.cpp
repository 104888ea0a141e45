// An archive is cut at every byte of each of its files. Each result must be a clear error or a true prefix of the rows.

#include <gtest/gtest.h>

#include <algorithm>

#include "otfmill/error.hpp"
#include "support/specimen_copy.hpp"

namespace otfmill::testing {
namespace {

class Truncation : public ::testing::TestWithParam<const char*> {
 protected:
  /// Calls `check` with the file cut at each byte, and returns how often it gave no error.
  template <class Check>
  std::size_t at_every_byte(bool salvage, Check check) {
    const format::Bytes bytes = SpecimenCopy::original(GetParam());
    std::size_t results = 0;
    for (std::size_t size = 0; size < bytes.size() && !HasFailure(); ++size) {
      SCOPED_TRACE("cut at byte " + std::to_string(size));
      copy.replace(GetParam(), format::ByteSpan(bytes).first(size));
      try {
        check(scan_rows(copy.path(), salvage));
        ++results;
      } catch (const Error& error) {
        EXPECT_TRUE(std::string(error.what()).starts_with(copy.path(GetParam()) + ": ")) << error.what();
      }
    }
    return results;
  }

  SpecimenCopy copy;
  const Rows whole = scan_rows(copy.path(), false).rows;
};

TEST_P(Truncation, IsRefusedUnlessNoRecordIsLost) {
  const std::size_t results = at_every_byte(false, [&](const ScanOutcome& cut) { EXPECT_EQ(cut.rows, whole); });
  EXPECT_LE(results, 2U) << "only the bytes after the end mark are spare";
}

TEST_P(Truncation, IsSalvagedAsAPrefixOfTheRows) {
  std::size_t most_rows = 0;
  const std::size_t results = at_every_byte(true, [&](const ScanOutcome& cut) {
    std::size_t count = 0;
    for (const auto& [table, rows] : cut.rows) {
      ASSERT_TRUE(whole.contains(table)) << table;
      const std::vector<std::string>& all = whole.at(table);
      EXPECT_TRUE(rows.size() <= all.size() && std::equal(rows.begin(), rows.end(), all.begin())) << table;
      count += rows.size();
    }
    if (cut.rows != whole) {
      EXPECT_EQ(cut.damaged_files, std::vector{copy.path(GetParam())});
    }
    EXPECT_GE(count, most_rows) << "a longer file gave fewer rows";
    most_rows = count;
  });
  // Only the anchor and the global definitions are needed by all that the archive holds.
  if (std::string(GetParam()).starts_with("traces/")) {
    EXPECT_EQ(results, SpecimenCopy::original(GetParam()).size());
  }
}

INSTANTIATE_TEST_SUITE_P(EachFile, Truncation,
                         ::testing::Values("traces.otf2", "traces.def", "traces.marker", "traces/0.def", "traces/1.def",
                                           "traces/0.evt", "traces/1.evt"));

}  // namespace
}  // namespace otfmill::testing
