#include "table/batch.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "format/vectorised.hpp"
#include "otfmill/error.hpp"

namespace otfmill::table {
namespace {

OTFMILL_VECTORISED void fill_cells(std::uint64_t* cells, std::size_t count, std::uint64_t bits) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) cells[i] = bits;
}

OTFMILL_VECTORISED bool holds_bits(std::span<const std::uint64_t> cells, std::uint64_t bits) {
  std::uint64_t found = 0;
#pragma GCC unroll 4
  for (const std::uint64_t cell : cells) found |= 0 - std::uint64_t{cell == bits};
  return found != 0;
}

OTFMILL_VECTORISED void mark_other_bits(std::span<const std::uint64_t> cells, std::uint64_t bits,
                                        std::uint8_t* __restrict marks) {
  for (std::size_t i = 0; i < cells.size(); ++i) marks[i] = cells[i] != bits ? 1 : 0;
}

}  // namespace

void Cells::add_repeated(std::size_t count, std::uint64_t bits) {
  const bool goes_on = repeated == cells.size() && (cells.empty() || cells[0] == bits);
  std::uint64_t* const added = cells.extend(count);
  if (!goes_on) return fill_cells(added, count, bits);
  repeated += count;
  if (left_over.first == cells.data() && left_over.bits == bits && left_over.count >= repeated) return;
  fill_cells(added, count, bits);
  left_over = {cells.data(), repeated, bits};
}

void Cells::clear() {
  if (repeated != cells.size()) left_over = {};
  repeated = 0;
  cells.clear();
  valid.clear();
  list_ends.clear();
}

void Cells::mark_nulls(std::size_t count, std::uint64_t null_bits) {
  const std::span<const std::uint64_t> last(cells.end() - count, count);
  if (holds_bits(last, null_bits)) mark_other_bits(last, null_bits, validity_of_last(count));
}

ColumnSchema column(std::string name, ColumnType type, std::string doc) {
  return {.name = std::move(name), .type = type, .doc = std::move(doc)};
}

ColumnSchema time_column(std::string name, std::string doc) {
  return column(std::move(name), ColumnType::int64, std::move(doc)).in(Unit::nanoseconds);
}

ColumnSchema bytes_column(std::string name, std::string doc) {
  return column(std::move(name), ColumnType::int64, std::move(doc)).in(Unit::bytes);
}

ColumnSchema rank_column(std::string name, std::string doc) {
  return column(std::move(name), ColumnType::int64, std::move(doc)).in(Unit::id).or_null();
}

std::size_t Schema::index_of(std::string_view column) const {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].name == column) return index;
  }
  throw UsageError(fmt::format("the table '{}' has no column '{}'", name, column));
}

SchemaPtr make_schema(std::string name, std::string doc, std::vector<ColumnSchema> columns) {
  return make_schema({std::move(name), std::move(doc), std::move(columns)});
}

SchemaPtr make_schema(Schema schema) {
  for (ColumnSchema& column : schema.columns) {
    if (column.type == ColumnType::text && !column.dictionary) column.dictionary = std::make_shared<base::Dictionary>();
  }
  return std::make_shared<Schema>(std::move(schema));
}

void Batch::check() const {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ColumnSchema& described = schema->columns[index];
    const Cells& column = columns[index];
    const bool may_be_null = described.nullable || schema->plain;
    if ((described.list ? column.list_ends.size() : column.cells.size()) != rows() ||
        (!may_be_null && std::find(column.valid.begin(), column.valid.end(), 0) != column.valid.end()))
      throw std::logic_error(
          fmt::format("the column '{}' of '{}' does not fit its schema", described.name, schema->name));
  }
}

void Batch::clear() {
  for (Cells& column : columns) column.clear();
}

void Batch::append(const Batch& other, std::size_t first_row, std::size_t most_rows) {
  const std::size_t end_row = first_row + std::min(most_rows, other.rows() - first_row);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Cells& to = columns[index];
    const Cells& from = other.columns[index];
    const bool list = schema->columns[index].list;
    const std::size_t begin = list ? from.list_begin(first_row) : first_row;
    const std::size_t end = list ? from.list_begin(end_row) : end_row;
    for (std::size_t row = first_row; list && row < end_row; ++row)
      to.list_ends.push_back(to.cells.size() + from.list_ends[row] - begin);
    if (from.valid.size() > begin) {
      to.add_nulls(0);
      to.valid.append({from.valid.data() + begin, std::min(end, from.valid.size()) - begin});
    }
    to.add_all({from.cells.data() + begin, end - begin});
  }
}

void each_slice(const Batch& batch, const std::function<void(const Batch&)>& visit) {
  if (batch.rows() <= batch_rows) {
    if (batch.rows() > 0) visit(batch);
    return;
  }
  Batch slice(batch.schema);
  for (std::size_t first = 0; first < batch.rows(); first += batch_rows) {
    slice.clear();
    slice.append(batch, first, batch_rows);
    visit(slice);
  }
}

}  // namespace otfmill::table
