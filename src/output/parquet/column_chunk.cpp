#include "output/parquet/column_chunk.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "format/wire.hpp"
#include "otfmill/error.hpp"
#include "output/parquet/thrift.hpp"

namespace otfmill::output::parquet {
namespace {

enum class PageType : std::uint8_t { data = 0, dictionary = 2 };

template <class AppendBody>
void append_page(PageType type, std::size_t count, Encoding encoding, Bytes& out, AppendBody append_body) {
  ThriftWriter header(out);
  header.i32(1, type);
  const std::size_t uncompressed_size = header.reserve_i32(2);
  const std::size_t compressed_size = header.reserve_i32(3);
  header.begin_struct(type == PageType::data ? 5 : 7);
  header.i32(1, count);
  header.i32(2, encoding);
  if (type == PageType::data) {
    header.i32(3, Encoding::rle);
    header.i32(4, Encoding::rle);
  }
  header.end_struct();
  header.end_struct();
  const std::size_t body = out.size();
  append_body();
  if (out.size() - body > INT32_MAX)
    throw LimitError("the texts or lists of one row group exceed Parquet's 2 GB for a page");
  ThriftWriter::set_reserved(out, uncompressed_size, out.size() - body);
  ThriftWriter::set_reserved(out, compressed_size, out.size() - body);
}

/// Levels are stored after their length in bytes.
template <class AppendLevels>
void append_sized(Bytes& out, AppendLevels append_levels) {
  out.extend(sizeof(std::uint32_t));
  const std::size_t start = out.size();
  append_levels();
  format::store(&out[start - sizeof(std::uint32_t)], static_cast<std::uint32_t>(out.size() - start));
}

bool is_narrow(ColumnType type) { return type == ColumnType::int32 || type == ColumnType::uint32; }

void append_plain(ColumnType type, Values values, Bytes& out) {
  if (!is_narrow(type)) return out.append({reinterpret_cast<const unsigned char*>(values.data()), values.size_bytes()});
  unsigned char* to = out.extend(values.size() * sizeof(std::uint32_t));
  for (const std::uint64_t value : values) to = format::store(to, static_cast<std::uint32_t>(value));
}

std::optional<std::pair<std::string, std::string>> statistics_of(ColumnType type, ValueRange range) {
  if (type == ColumnType::float64) {
    // Parquet's rules: NaN is no bound, and a zero stands for both of its signs.
    if (std::isnan(std::bit_cast<double>(range.min)) || std::isnan(std::bit_cast<double>(range.max)))
      return std::nullopt;
    if (range.min << 1 == 0) range.min = std::bit_cast<std::uint64_t>(-0.0);
    if (range.max << 1 == 0) range.max = 0;
  }
  const auto plain = [&](const std::uint64_t& value) {
    return std::string(reinterpret_cast<const char*>(&value), is_narrow(type) ? 4 : 8);
  };
  return std::pair(plain(range.min), plain(range.max));
}

}  // namespace

ColumnChunk ColumnEncoder::encode(const table::ColumnSchema& schema, const table::Cells& column, Bytes& out) {
  ColumnChunk chunk{.begin = out.size()};
  const Values values = split_off_levels(schema, column, chunk);
  if (values.empty())
    append_data_page(Encoding::plain, chunk, out, [] {});
  else if (schema.type == ColumnType::text)
    encode_texts(*schema.dictionary, values, chunk, out);
  else
    encode_numbers(schema.type, values, chunk, out);
  chunk.end = out.size();
  return chunk;
}

/// Encodes where the nulls are and where the lists start, and returns the values that are present.
Values ColumnEncoder::split_off_levels(const table::ColumnSchema& schema, const table::Cells& column,
                                       ColumnChunk& chunk) {
  levels_.clear();
  numbers_.clear();
  present_.clear();
  chunk.levels = column.cells.size();
  const auto append_levels = [&](Values levels) {
    append_sized(levels_, [&] { append_hybrid(levels, 0, 1, levels_); });
  };
  if (schema.list) {
    for (std::size_t row = 0; row < column.list_ends.size(); ++row) {
      const std::size_t length = column.list_ends[row] - column.list_begin(row);
      numbers_.push_back(0);
      numbers_.append(std::max<std::size_t>(length, 1) - 1, 1);
      present_.append(std::max<std::size_t>(length, 1), length > 0 ? 1 : 0);
    }
    append_levels(numbers_);
    append_levels(present_);
    chunk.levels = numbers_.size();
    chunk.nulls = chunk.levels - column.cells.size();
    return column.cells;
  }
  if (!schema.nullable) return column.cells;

  chunk.nulls = column.valid.size() - std::accumulate(column.valid.begin(), column.valid.end(), std::uint32_t{0});
  if (chunk.nulls == 0 || chunk.nulls == chunk.levels) {
    append_sized(levels_, [&] { append_run(chunk.nulls == 0 ? 1 : 0, chunk.levels, 1, levels_); });
    return chunk.nulls == 0 ? Values(column.cells) : Values();
  }
  std::copy(column.valid.begin(), column.valid.end(), numbers_.extend(column.valid.size()));
  numbers_.append(chunk.levels - column.valid.size(), 1);
  append_levels(numbers_);
  std::uint64_t* next = present_.room(chunk.levels);
  for (std::size_t row = 0; row < chunk.levels; ++row) {
    *next = column.cells[row];
    next += numbers_[row];
  }
  present_.end_at(next);
  return present_;
}

template <class AppendValues>
void ColumnEncoder::append_data_page(Encoding encoding, ColumnChunk& chunk, Bytes& out, AppendValues append_values) {
  chunk.encoding = encoding;
  chunk.data_page = out.size();
  append_page(PageType::data, chunk.levels, encoding, out, [&] {
    out.append(levels_);
    append_values();
  });
}

void ColumnEncoder::append_indices(Values values, std::uint64_t base, std::size_t entries, ColumnChunk& chunk,
                                   Bytes& out) {
  const auto width = static_cast<unsigned>(std::bit_width(std::max<std::size_t>(entries - 1, 1)));
  append_data_page(Encoding::rle_dictionary, chunk, out, [&] {
    out.push_back(static_cast<unsigned char>(width));
    entries == 1 ? append_run(0, values.size(), width, out) : append_hybrid(values, base, width, out);
  });
}

void ColumnEncoder::encode_numbers(ColumnType type, Values values, ColumnChunk& chunk, Bytes& out) {
  const ValueRange range = find_range(values, type);
  const std::uint64_t spread = range.max - range.min;
  chunk.range = statistics_of(type, range);
  const bool real = type == ColumnType::float64;
  if (spread == 0 || (!real && spread < values.size() / 32)) {
    // A dictionary of every number in the range needs no search: an index is the distance from the least.
    numbers_.resize(spread + 1);
    std::iota(numbers_.begin(), numbers_.end(), range.min);
    append_page(PageType::dictionary, numbers_.size(), Encoding::plain, out,
                [&] { append_plain(type, numbers_, out); });
    append_indices(values, range.min, numbers_.size(), chunk, out);
  } else if (real || (is_narrow(type) && spread >> 30 != 0)) {
    append_data_page(Encoding::plain, chunk, out, [&] { append_plain(type, values, out); });
  } else {
    const auto first = is_narrow(type) ? static_cast<std::int32_t>(values[0]) : static_cast<std::int64_t>(values[0]);
    append_data_page(Encoding::delta_binary_packed, chunk, out, [&] { append_deltas(values, first, out); });
  }
}

void ColumnEncoder::encode_texts(const base::Dictionary& dictionary, Values codes, ColumnChunk& chunk, Bytes& out) {
  used_codes_.clear();
  if (all_equal(codes)) {
    used_codes_.push_back(static_cast<std::uint32_t>(codes[0]));
  } else {
    places_.resize(std::max(places_.size(), dictionary.size()));
    numbers_.resize(codes.size());
    std::transform(codes.begin(), codes.end(), numbers_.begin(), [&, places = places_.data()](std::uint64_t code) {
      if (places[code] == 0) [[unlikely]] {
        used_codes_.push_back(static_cast<std::uint32_t>(code));
        places[code] = static_cast<std::uint32_t>(used_codes_.size());
      }
      return places[code];
    });
    for (const std::uint32_t code : used_codes_) places_[code] = 0;
    codes = numbers_;
  }
  append_page(PageType::dictionary, used_codes_.size(), Encoding::plain, out, [&] {
    for (const std::uint32_t code : used_codes_) append_sized(out, [&] { append_text(out, dictionary[code]); });
  });
  append_indices(codes, 1, used_codes_.size(), chunk, out);
  // Enough to skip the row groups of other processes and threads, without long names in the footer.
  constexpr std::size_t longest_bound = 64;
  const std::string& only = dictionary[used_codes_[0]];
  if (used_codes_.size() == 1 && only.size() <= longest_bound) chunk.range = {only, only};
}

}  // namespace otfmill::output::parquet
