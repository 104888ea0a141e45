#pragma once

#include "output/parquet/encodings.hpp"

namespace otfmill::output::parquet {

/// A column's repetition and definition levels: where its lists start, and where its nulls are.
class Levels {
 public:
  /// Starts on a column, and returns the values that are present. They last until the next call.
  Values split_off(const table::ColumnSchema& schema, const table::Cells& column);

  /// Values, nulls and empty lists.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Appends the levels of the page that holds the next `values`, and returns their number. The last page takes the
  /// nulls at the end. A column of lists must have only one page.
  std::size_t append_page(std::size_t values, Bytes& out);

 private:
  void split_off_lists(const table::Cells& column);
  Values split_off_nulls(const table::Cells& column);

  bool optional_ = false;
  std::size_t size_ = 0;
  std::size_t next_level_ = 0;
  std::size_t values_left_ = 0;
  format::Buffer<std::uint8_t> repetition_;  ///< Empty except in lists.
  format::Buffer<std::uint8_t> definition_;  ///< Empty if all values are present, or none.
  format::Buffer<std::uint64_t> present_;
};

}  // namespace otfmill::output::parquet
