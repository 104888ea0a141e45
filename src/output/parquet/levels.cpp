#include "output/parquet/levels.hpp"

#include <algorithm>
#include <numeric>

#include "format/vectorised.hpp"

namespace otfmill::output::parquet {
namespace {

OTFMILL_VECTORISED std::size_t count_present(std::span<const std::uint8_t> marks) {
  constexpr std::size_t most_in_a_byte = 128;
  std::size_t count = 0;
  for (; marks.size() >= most_in_a_byte; marks = marks.subspan(most_in_a_byte))
    count += std::accumulate(marks.begin(), marks.begin() + most_in_a_byte, std::uint8_t{0});
  return std::accumulate(marks.begin(), marks.end(), count);
}

}  // namespace

Values Levels::split_off(const table::ColumnSchema& schema, const table::Cells& column) {
  optional_ = schema.nullable;
  size_ = column.cells.size();
  next_level_ = 0;
  repetition_.clear();
  definition_.clear();
  if (schema.list) split_off_lists(column);
  const Values values = schema.nullable && !schema.list ? split_off_nulls(column) : Values(column.cells);
  values_left_ = values.size();
  return values;
}

void Levels::split_off_lists(const table::Cells& column) {
  for (std::size_t row = 0; row < column.list_ends.size(); ++row) {
    const std::size_t length = column.list_ends[row] - column.list_begin(row);
    repetition_.push_back(0);
    repetition_.append(std::max<std::size_t>(length, 1) - 1, 1);
    definition_.append(std::max<std::size_t>(length, 1), length > 0 ? 1 : 0);
  }
  size_ = definition_.size();
}

Values Levels::split_off_nulls(const table::Cells& column) {
  const std::size_t rows = size_;
  const std::size_t nulls = column.valid.size() - count_present(column.valid);
  if (nulls == 0) return column.cells;
  if (nulls == rows) return {};
  std::copy(column.valid.begin(), column.valid.end(), definition_.extend(column.valid.size()));
  definition_.append(rows - column.valid.size(), 1);
  present_.clear();
  std::uint64_t* next = present_.room(rows);
  const std::uint64_t* const cells = column.cells.data();
  const std::uint8_t* const defined = definition_.data();
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) {
    *next = cells[row];
    next += defined[row];
  }
  present_.end_at(next);
  return present_;
}

std::size_t Levels::append_page(std::size_t values, Bytes& out) {
  const std::size_t first = next_level_;
  values_left_ -= values;
  if (values_left_ == 0) {
    next_level_ = size_;
  } else if (definition_.empty()) {
    next_level_ += values;
  } else {
    // Each value that is missing takes at least one more level.
    for (std::size_t missing = values; missing > 0;) {
      const std::size_t from = std::exchange(next_level_, next_level_ + missing);
      missing -= count_present({&definition_[from], missing});
    }
  }
  const std::size_t count = next_level_ - first;
  if (!repetition_.empty()) append_sized(out, [&] { append_hybrid(repetition_, out); });
  if (!definition_.empty())
    append_sized(out, [&] { append_hybrid({&definition_[first], count}, out); });
  else if (optional_)
    append_sized(out, [&] { append_run(values > 0 ? 1 : 0, count, 1, out); });
  return count;
}

}  // namespace otfmill::output::parquet
