#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "output/file_format.hpp"
#include "output/parquet/levels.hpp"
#include "output/parquet/pages.hpp"

namespace otfmill::output::parquet {

/// What the footer says about one column of one row group. Offsets count from the start of the row group.
struct ColumnChunk {
  std::size_t begin = 0;
  std::size_t data_page = 0;  ///< The first. It is after `begin` if there is a dictionary page.
  std::size_t end = 0;
  std::size_t uncompressed_bytes = 0;
  std::size_t levels = 0;  ///< Values, nulls and empty lists.
  std::size_t nulls = 0;
  std::size_t nans = 0;
  Codec codec = Codec::none;
  std::uint32_t encodings = 0;                               ///< A bit for the number of each `Encoding` in use.
  std::optional<std::pair<std::string, std::string>> range;  ///< The least and the greatest value, plainly encoded.
};

/// Writes a column's pages in the encodings that suit its values. Not thread-safe: use one per thread.
class ColumnEncoder {
 public:
  explicit ColumnEncoder(FormatOptions options);

  ColumnChunk encode(const table::ColumnSchema& schema, const table::Cells& column, Bytes& out);

 private:
  void encode_numbers(const table::ColumnSchema& schema, Values values, bool all_same, Bytes& out);
  void encode_deltas(ColumnType type, Values values, Bytes& out);
  void encode_texts(const base::Dictionary& dictionary, Values codes, bool all_same, Bytes& out);

  format::ByteSpan plainly_encoded(ColumnType type, Values values);
  void append_page(const Page& page, Bytes& out);
  void append_dictionary_page(std::size_t entries, format::ByteSpan encoded, Bytes& out);
  void append_plain_page(ColumnType type, Values values, Bytes& out);
  /// Of `indices_`, which count from `base`. They are not looked at if there is one entry.
  void append_index_page(std::size_t values, std::uint32_t base, std::size_t entries, Bytes& out);
  /// Returns how many of the values it took.
  std::size_t append_delta_page(ColumnType type, Values values, Bytes& out);
  /// Puts the levels of the next `values` into `page_start_`, and returns their number.
  std::size_t start_data_page(std::size_t values);

  bool deltas_;
  PageWriter pages_;
  ColumnChunk chunk_;
  Levels levels_;
  Bytes page_start_;
  Bytes page_values_;
  format::Buffer<std::uint64_t> numbers_;
  format::Buffer<std::uint32_t> indices_;
  /// For each code of a dictionary, its place in the chunk's own, plus one. All are 0 between chunks.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> used_codes_;
};

}  // namespace otfmill::output::parquet
