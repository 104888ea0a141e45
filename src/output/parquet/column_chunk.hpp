#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "output/file_format.hpp"
#include "output/parquet/encodings.hpp"

namespace otfmill::output::parquet {

enum class Encoding : std::uint8_t { plain = 0, rle = 3, delta_binary_packed = 5, rle_dictionary = 8 };

/// What the footer says about one column of one row group. Offsets count from the start of the row group.
struct ColumnChunk {
  std::size_t begin = 0;
  std::size_t data_page = 0;  ///< After `begin` if there is a dictionary page.
  std::size_t end = 0;
  std::size_t levels = 0;  ///< Values, nulls and empty lists.
  std::size_t nulls = 0;
  Encoding encoding = Encoding::plain;
  std::optional<std::pair<std::string, std::string>> range;  ///< The least and the greatest value, plainly encoded.
};

/// Writes a column's pages in the encoding that suits its values. Not thread-safe: use one per thread.
class ColumnEncoder {
 public:
  ColumnChunk encode(const table::ColumnSchema& schema, const table::Cells& column, Bytes& out);

 private:
  Values split_off_levels(const table::ColumnSchema& schema, const table::Cells& column, ColumnChunk& chunk);
  void encode_numbers(ColumnType type, Values values, ColumnChunk& chunk, Bytes& out);
  void encode_texts(const base::Dictionary& dictionary, Values codes, ColumnChunk& chunk, Bytes& out);
  void append_indices(Values values, std::uint64_t base, std::size_t entries, ColumnChunk& chunk, Bytes& out);

  template <class AppendValues>
  void append_data_page(Encoding encoding, ColumnChunk& chunk, Bytes& out, AppendValues append_values);

  Bytes levels_;
  format::Buffer<std::uint64_t> numbers_;
  format::Buffer<std::uint64_t> present_;
  /// For each code of a dictionary, its place in the chunk's own, plus one. All are 0 between chunks.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> used_codes_;
};

}  // namespace otfmill::output::parquet
