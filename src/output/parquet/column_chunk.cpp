#include "output/parquet/column_chunk.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "format/wire.hpp"

namespace otfmill::output::parquet {
namespace {

bool is_narrow(ColumnType type) { return type == ColumnType::int32 || type == ColumnType::uint32; }

bool is_nan(std::uint64_t bits) { return std::isnan(std::bit_cast<double>(bits)); }

std::uint32_t bit_of(Encoding encoding) { return std::uint32_t{1} << static_cast<unsigned>(encoding); }

void add_statistics(ColumnType type, Values values, ValueRange range, ColumnChunk& chunk) {
  if (type == ColumnType::float64) {
    // Readers differ on where NaN sorts, so a chunk that holds one has no bounds.
    if (is_nan(range.min) || is_nan(range.max)) {
      chunk.nans = static_cast<std::size_t>(std::count_if(values.begin(), values.end(), is_nan));
      return;
    }
    // A zero stands for both of its signs.
    if (range.min << 1 == 0) range.min = std::bit_cast<std::uint64_t>(-0.0);
    if (range.max << 1 == 0) range.max = 0;
  }
  const auto plain = [&](const std::uint64_t& value) {
    return std::string(reinterpret_cast<const char*>(&value), is_narrow(type) ? 4 : 8);
  };
  chunk.range = {plain(range.min), plain(range.max)};
}

}  // namespace

ColumnEncoder::ColumnEncoder(FormatOptions options)
    : deltas_(options.deltas), pages_(options.zstd ? Codec::zstd : Codec::none) {}

ColumnChunk ColumnEncoder::encode(const table::ColumnSchema& schema, const table::Cells& column, Bytes& out) {
  const Values values = levels_.split_off(schema, column);
  chunk_ = {.begin = out.size(),
            .data_page = out.size(),
            .levels = levels_.size(),
            .nulls = levels_.size() - values.size(),
            .codec = pages_.codec(),
            .encodings = bit_of(Encoding::rle)};
  const bool all_same = column.repeated == column.cells.size();
  if (values.empty())
    append_plain_page(schema.type, values, out);
  else if (schema.type == ColumnType::text)
    encode_texts(*schema.dictionary, values, all_same, out);
  else
    encode_numbers(schema, values, all_same, out);
  chunk_.end = out.size();
  return std::move(chunk_);
}

void ColumnEncoder::encode_numbers(const table::ColumnSchema& schema, Values values, bool all_same, Bytes& out) {
  const ColumnType type = schema.type;
  const ValueRange range = find_range(all_same ? values.first(1) : values, type);
  const std::uint64_t spread = range.max - range.min;
  add_statistics(type, values, range, chunk_);
  const bool real = type == ColumnType::float64;
  const bool deltas = deltas_ && !real && !schema.list && (!is_narrow(type) || spread >> 30 == 0);
  const std::size_t values_per_entry = deltas ? 32 : 4;
  if (spread == 0 || (!real && spread < std::min(values.size(), table::batch_rows) / values_per_entry)) {
    // A dictionary of every number in the range needs no search: an index is the distance from the least.
    numbers_.resize(spread + 1);
    std::iota(numbers_.begin(), numbers_.end(), range.min);
    append_dictionary_page(numbers_.size(), plainly_encoded(type, numbers_), out);
    indices_.resize(values.size());
    if (spread > 0) subtract_base(values, range.min, indices_.data());
    append_index_page(values.size(), 0, numbers_.size(), out);
  } else if (deltas) {
    encode_deltas(type, values, out);
  } else {
    append_plain_page(type, values, out);
  }
}

// A page's first value is stored whole, so a delta that is too wide starts a new page. Where those come too often for
// a page to pay for its header, the values are plain.
void ColumnEncoder::encode_deltas(ColumnType type, Values values, Bytes& out) {
  constexpr std::size_t shortest_page = 64;
  constexpr std::size_t longest_step = 256;
  while (!values.empty()) {
    std::size_t plain = 0;
    while (plain < values.size()) {
      const Values ahead = values.subspan(plain, std::min(values.size() - plain, shortest_page));
      const std::size_t narrow = narrow_delta_prefix(ahead);
      if (narrow == shortest_page) break;
      // The steps double, so that a column without any narrow stretch is soon passed.
      plain = std::min(plain + std::clamp(plain, narrow, longest_step), values.size());
    }
    if (plain > 0) append_plain_page(type, values.first(plain), out);
    values = values.subspan(plain);
    if (!values.empty()) values = values.subspan(append_delta_page(type, values, out));
  }
}

void ColumnEncoder::encode_texts(const base::Dictionary& dictionary, Values codes, bool all_same, Bytes& out) {
  used_codes_.clear();
  if (all_same || all_equal(codes)) {
    used_codes_.push_back(static_cast<std::uint32_t>(codes[0]));
  } else {
    places_.resize(std::max(places_.size(), dictionary.size()));
    indices_.resize(codes.size());
    std::transform(codes.begin(), codes.end(), indices_.begin(), [&, places = places_.data()](std::uint64_t code) {
      if (places[code] == 0) [[unlikely]] {
        used_codes_.push_back(static_cast<std::uint32_t>(code));
        places[code] = static_cast<std::uint32_t>(used_codes_.size());
      }
      return places[code];
    });
    for (const std::uint32_t code : used_codes_) places_[code] = 0;
  }
  page_values_.clear();
  for (const std::uint32_t code : used_codes_)
    append_sized(page_values_, [&] { append_text(page_values_, dictionary[code]); });
  append_dictionary_page(used_codes_.size(), page_values_, out);
  append_index_page(codes.size(), 1, used_codes_.size(), out);
  // Enough to skip the row groups of other processes and threads, without long names in the footer.
  constexpr std::size_t longest_bound = 64;
  const std::string& only = dictionary[used_codes_[0]];
  if (used_codes_.size() == 1 && only.size() <= longest_bound) chunk_.range = {only, only};
}

format::ByteSpan ColumnEncoder::plainly_encoded(ColumnType type, Values values) {
  if (!is_narrow(type)) return {reinterpret_cast<const unsigned char*>(values.data()), values.size_bytes()};
  page_values_.clear();
  unsigned char* to = page_values_.extend(values.size() * sizeof(std::uint32_t));
  for (const std::uint64_t value : values) to = format::store(to, static_cast<std::uint32_t>(value));
  return page_values_;
}

void ColumnEncoder::append_page(const Page& page, Bytes& out) {
  chunk_.encodings |= bit_of(page.encoding);
  chunk_.uncompressed_bytes += pages_.append(page, out);
}

void ColumnEncoder::append_dictionary_page(std::size_t entries, format::ByteSpan encoded, Bytes& out) {
  append_page({PageType::dictionary, Encoding::plain, entries, {}, encoded}, out);
  chunk_.data_page = out.size();
}

std::size_t ColumnEncoder::start_data_page(std::size_t values) {
  page_start_.clear();
  return levels_.append_page(values, page_start_);
}

void ColumnEncoder::append_plain_page(ColumnType type, Values values, Bytes& out) {
  const std::size_t levels = start_data_page(values.size());
  append_page({PageType::data, Encoding::plain, levels, page_start_, plainly_encoded(type, values)}, out);
}

void ColumnEncoder::append_index_page(std::size_t values, std::uint32_t base, std::size_t entries, Bytes& out) {
  const auto width = static_cast<unsigned>(std::bit_width(std::max<std::size_t>(entries - 1, 1)));
  const std::size_t levels = start_data_page(values);
  page_start_.push_back(static_cast<unsigned char>(width));
  entries == 1 ? append_run(0, values, width, page_start_) : append_hybrid(indices_, base, width, page_start_);
  append_page({PageType::data, Encoding::rle_dictionary, levels, page_start_, {}}, out);
}

std::size_t ColumnEncoder::append_delta_page(ColumnType type, Values values, Bytes& out) {
  page_values_.clear();
  const std::size_t count = append_delta_blocks(values, page_values_);
  const std::size_t levels = start_data_page(count);
  const auto first = is_narrow(type) ? static_cast<std::int32_t>(values[0]) : static_cast<std::int64_t>(values[0]);
  append_delta_header(count, first, page_start_);
  append_page({PageType::data, Encoding::delta_binary_packed, levels, page_start_, page_values_}, out);
  return count;
}

}  // namespace otfmill::output::parquet
