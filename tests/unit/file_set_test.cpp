#include "output/file_set.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "otfmill/error.hpp"
#include "output/staging.hpp"

namespace otfmill::output {
namespace {

/// Writes the numbers from 0 as CSV, in a unit for each batch, as if that format could hold only `most_blocks`.
class FewBlocks : public testing::Test {
 protected:
  void write(std::size_t most_blocks, std::size_t batches, std::size_t rows_each) {
    FileFormat format = find_file_format("csv");
    format.most_blocks = most_blocks;
    FileSet files(folder_.path(), format, {});
    FileSet::Writer writer(files);
    table::Batch batch(table::make_schema("numbers", "", {table::column("number", ColumnType::int64)}));
    for (std::size_t unit = 0; unit < batches; ++unit) {
      batch.clear();
      for (std::size_t row = 0; row < rows_each; ++row) batch.columns[0].add(unit * rows_each + row);
      writer.add("numbers", batch, false);
      writer.commit(unit);
    }
    files.finish();
  }

  [[nodiscard]] std::size_t numbers_in_order() const {
    std::ifstream file(folder_.path() + "/numbers");
    std::string header;
    file >> header;
    std::size_t count = 0;
    for (std::size_t number = 0; file >> number && number == count;) ++count;
    return count;
  }

 private:
  StagingFolder folder_{testing::TempDir()};
};

TEST_F(FewBlocks, AFileThatRunsShortOfBlocksGetsLargerOnes) {
  write(8, 100, 3000);
  EXPECT_EQ(numbers_in_order(), 300'000U);
}

TEST_F(FewBlocks, AFileThatRunsOutOfBlocksIsRefused) { EXPECT_THROW(write(2, 3, 3000), LimitError); }

TEST(Parquet, RowGroupsAreNumberedBySixteenBits) { EXPECT_EQ(find_file_format("parquet").most_blocks, 32'767U); }

}  // namespace
}  // namespace otfmill::output
