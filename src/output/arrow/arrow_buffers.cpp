#include "output/arrow/arrow_buffers.hpp"

#include <algorithm>
#include <numeric>

#include "format/wire.hpp"
#include "otfmill/error.hpp"

namespace otfmill::output::arrow {
namespace {

/// Returns where to write the buffer. Padding to eight bytes follows it.
unsigned char* add_buffer(ArrowBuffers& out, std::size_t size) {
  const std::size_t offset = out.body.size();
  out.buffers.push_back({static_cast<std::int64_t>(offset), static_cast<std::int64_t>(size)});
  out.body.extend(size);
  out.body.append((8 - size % 8) % 8, 0);
  return out.body.data() + offset;
}

/// Adds the array's node and its bitmap of valid cells, which is empty if all are.
void add_node(ArrowBuffers& out, std::size_t length, std::span<const std::uint8_t> valid) {
  const auto nulls = std::count(valid.begin(), valid.end(), 0);
  out.nodes.push_back({static_cast<std::int64_t>(length), nulls});
  const std::size_t size = nulls == 0 ? 0 : (length + 7) / 8;
  unsigned char* const bitmap = add_buffer(out, size);
  std::fill_n(bitmap, size, static_cast<std::size_t>(nulls) == length ? 0 : 0xff);
  if (nulls == 0 || static_cast<std::size_t>(nulls) == length) return;
  for (std::size_t row = 0; row < valid.size(); ++row)
    bitmap[row / 8] ^= static_cast<unsigned char>((valid[row] == 0 ? 1 : 0) << row % 8);
}

template <class EndOf>
std::size_t add_offsets(ArrowBuffers& out, std::size_t length, EndOf end_of) {
  unsigned char* to = format::store(add_buffer(out, (length + 1) * sizeof(std::int32_t)), std::int32_t{0});
  std::size_t end = 0;
  for (std::size_t row = 0; row < length; ++row)
    to = format::store(to, static_cast<std::int32_t>(end = end_of(row, end)));
  if (end > INT32_MAX) throw LimitError("the texts or lists of one batch exceed Arrow's 2 GB for a column");
  return end;
}

template <class TextOf>
void add_strings(ArrowBuffers& out, std::size_t length, TextOf text_of) {
  const std::size_t size =
      add_offsets(out, length, [&](std::size_t row, std::size_t begin) { return begin + text_of(row).size(); });
  unsigned char* to = add_buffer(out, size);
  for (std::size_t row = 0; row < length; ++row)
    to = std::copy_n(reinterpret_cast<const unsigned char*>(text_of(row).data()), text_of(row).size(), to);
}

}  // namespace

void ArrowBuffers::clear() {
  body.clear();
  nodes.clear();
  buffers.clear();
}

void ArrowBuffers::add_column(const table::Schema& schema, const table::ColumnSchema& column,
                              const table::Cells& cells) {
  if (column.list) {
    add_node(*this, cells.list_ends.size(), {});
    add_offsets(*this, cells.list_ends.size(),
                [&](std::size_t row, std::size_t /*begin*/) { return cells.list_ends[row]; });
  }
  const std::size_t length = cells.cells.size();
  add_node(*this, length, cells.valid);
  if (column.type == ColumnType::text && !is_dictionary(schema, column)) {
    add_strings(*this, length, [&](std::size_t row) {
      return cells.is_null(row) ? std::string_view() : (*column.dictionary)[cells.cells[row]];
    });
  } else if (column.type == ColumnType::int64 || column.type == ColumnType::uint64 ||
             column.type == ColumnType::float64) {
    std::copy_n(reinterpret_cast<const unsigned char*>(cells.cells.data()), length * sizeof(std::uint64_t),
                add_buffer(*this, length * sizeof(std::uint64_t)));
  } else {
    unsigned char* to = add_buffer(*this, length * sizeof(std::uint32_t));
    for (const std::uint64_t cell : cells.cells) to = format::store(to, static_cast<std::uint32_t>(cell));
  }
}

void ArrowBuffers::add_dictionary(const base::Dictionary& dictionary) {
  const std::size_t length = dictionary.size();
  add_node(*this, length, {});
  add_strings(*this, length, [&](std::size_t code) { return std::string_view(dictionary[code]); });
}

}  // namespace otfmill::output::arrow
