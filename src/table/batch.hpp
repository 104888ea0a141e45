#pragma once

// Rows in memory, as every table and analysis makes them and every output format takes them.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/dictionary.hpp"
#include "format/buffer.hpp"
#include "format/copy.hpp"
#include "otfmill/table.hpp"

namespace otfmill::table {

using format::Buffer;

/// How CSV writes a column, where a layout demands other than the shortest exact text.
struct CsvStyle {
  bool always_quoted = false;
  bool fifteen_decimals = false;
  /// The column shares its cell with the one before it: all but one of them are null in each row.
  bool same_cell = false;
};

/// What a column's cells are, which decides how they are shown to people.
enum class Unit : std::uint8_t {
  none,   ///< A count, any other number, or a name.
  id,     ///< Such as a rank.
  words,  ///< Text of our own, such as "late_sender".
  nanoseconds,
  seconds,
  bytes,
  bytes_per_second,
  joules,
  watts,
  percent,
  fraction,  ///< Shown as a percentage.
  ratio,
};

/// The part that a column plays in a table of text.
enum class InText : std::uint8_t {
  shown,
  hidden,
  section,  ///< Each run of rows that agree in such columns stands under a heading.
};

struct ColumnSchema {
  std::string name;
  ColumnType type{};
  std::string doc;
  bool nullable = false;
  bool list = false;
  /// What the cells of a text column are codes of. `make_schema` gives a text column its own if it has none.
  std::shared_ptr<base::Dictionary> dictionary;
  CsvStyle csv;
  Unit unit = Unit::none;
  InText in_text = InText::shown;
  /// Its heading in the report, which leaves out the columns that have none.
  std::string title;

  [[nodiscard]] ColumnSchema in(Unit of_cells) && {
    unit = of_cells;
    return std::move(*this);
  }
  [[nodiscard]] ColumnSchema as(InText part) && {
    in_text = part;
    return std::move(*this);
  }
  [[nodiscard]] ColumnSchema titled(std::string heading) && {
    title = std::move(heading);
    return std::move(*this);
  }

  [[nodiscard]] ColumnSchema or_null() && {
    nullable = true;
    return std::move(*this);
  }
  [[nodiscard]] ColumnSchema from(std::shared_ptr<base::Dictionary> texts) && {
    dictionary = std::move(texts);
    return std::move(*this);
  }
};

ColumnSchema column(std::string name, ColumnType type, std::string doc = "");
/// Of int64 nanoseconds.
ColumnSchema time_column(std::string name, std::string doc);
/// Of int64 bytes.
ColumnSchema bytes_column(std::string name, std::string doc);
/// Of MPI ranks, which may be unknown.
ColumnSchema rank_column(std::string name, std::string doc);

/// How text sets out a table's rows.
enum class TextForm : std::uint8_t {
  lines,
  columns,     ///< For few rows with many cells.
  paragraphs,  ///< For sentences: the first cell is a heading, and the others stand beside it.
};

struct Schema {
  std::string name;
  std::string doc;
  std::vector<ColumnSchema> columns;
  /// FastOTF2's files: text reads back as plain strings, and there is no layout version.
  bool plain = false;
  /// In an analysis's result: the column that tells which rows matter most.
  std::string weight{};
  /// Whether the rows are a tree in depth-first order, with `parent`, `depth` and `name`.
  bool is_tree = false;
  TextForm text_form = TextForm::lines;

  /// Throws `UsageError` if there is no such column.
  [[nodiscard]] std::size_t index_of(std::string_view column) const;
};

using SchemaPtr = std::shared_ptr<const Schema>;

SchemaPtr make_schema(std::string name, std::string doc, std::vector<ColumnSchema> columns);
SchemaPtr make_schema(Schema schema);

/// Every cell is 64 bits whatever the type: an integer (sign-extended), a double's bits, or a dictionary code.
/// One width keeps each writer's kernels few.
struct Cells {
  Buffer<std::uint64_t> cells;
  /// 0 where a cell is null. Cells beyond its end are not.
  Buffer<std::uint8_t> valid;
  /// In a column of lists, where each row's cells end. Neither lists nor their cells are ever null.
  Buffer<std::uint64_t> list_ends;
  /// At least so many cells from the start are equal, which spares a writer the look at them.
  std::size_t repeated = 0;

  [[nodiscard]] bool is_null(std::size_t row) const { return row < valid.size() && valid[row] == 0; }
  [[nodiscard]] std::int64_t integer(std::size_t row) const { return static_cast<std::int64_t>(cells[row]); }
  [[nodiscard]] double real(std::size_t row) const { return std::bit_cast<double>(cells[row]); }
  [[nodiscard]] std::size_t list_begin(std::size_t row) const { return row == 0 ? 0 : list_ends[row - 1]; }

  void add(std::uint64_t bits) { cells.push_back(bits); }
  void add_nulls(std::size_t count) {
    valid.append(cells.size() - valid.size(), 1);
    valid.append(count, 0);
    add_repeated(count, 0);
  }
  void add_or_null(std::uint64_t bits, bool present) { present ? add(bits) : add_nulls(1); }
  void add_all(std::span<const std::uint64_t> bits) {
    format::copy_bytes(bits.data(), bits.size_bytes(), cells.extend(bits.size()));
  }
  void add_repeated(std::size_t count, std::uint64_t bits);
  /// Makes a null of each of the last `count` cells that holds `null_bits`.
  void mark_nulls(std::size_t count, std::uint64_t null_bits);
  /// Adds `bits_at(0)`, `bits_at(1)` and so on, with a null in place of each that is `null_bits`.
  template <class BitsAt>
  void add_each(std::size_t count, std::uint64_t null_bits, BitsAt bits_at) {
    std::uint64_t* const added = cells.extend(count);
    for (std::size_t i = 0; i < count; ++i) added[i] = bits_at(i);
    mark_nulls(count, null_bits);
  }
  /// Returns `valid` for the last `count` cells, to be filled in.
  std::uint8_t* validity_of_last(std::size_t count) {
    valid.append(cells.size() - count - valid.size(), 1);
    return valid.extend(count);
  }
  void end_list() { list_ends.push_back(cells.size()); }
  /// Keeps the memory.
  void clear();

  /// Most batches repeat what the one before did. This is what the memory of `cells` still holds, beyond their size.
  struct {
    const std::uint64_t* first = nullptr;
    std::size_t count = 0;
    std::uint64_t bits = 0;
  } left_over{};
};

/// The most rows in a batch that a scan makes, and so in a Parquet row group.
constexpr std::size_t batch_rows = std::size_t{1} << 16;

struct Batch {
  explicit Batch(SchemaPtr schema) : schema(std::move(schema)), columns(this->schema->columns.size()) {}

  [[nodiscard]] std::size_t rows() const {
    return schema->columns[0].list ? columns[0].list_ends.size() : columns[0].cells.size();
  }
  const Cells& operator[](std::string_view column) const { return columns[schema->index_of(column)]; }
  [[nodiscard]] const std::string& text(std::size_t column, std::size_t row) const {
    return (*schema->columns[column].dictionary)[columns[column].cells[row]];
  }

  /// Throws `std::logic_error` unless the columns are equally long, and have nulls only where the schema allows.
  void check() const;
  /// Keeps the memory.
  void clear();
  /// Adds rows of `other`, which has the same schema.
  void append(const Batch& other, std::size_t first_row = 0, std::size_t most_rows = SIZE_MAX);

  /// Adds a number, a text, `std::nullopt`, or an optional of those. A number in a text column is a code. Text takes
  /// its dictionary's lock, so tables with a row for each event keep codes and fill `columns` themselves.
  template <class T>
  [[gnu::always_inline]] void add(std::size_t column, const T& value) {
    const ColumnSchema& described = schema->columns.at(column);
    if constexpr (std::is_same_v<T, std::nullopt_t>) {
      columns[column].add_nulls(1);
    } else if constexpr (requires { value.has_value(); }) {
      value ? add(column, *value) : add(column, std::nullopt);
    } else if constexpr (std::is_arithmetic_v<T>) {
      const bool real = described.type == ColumnType::float64;
      columns[column].add(real ? std::bit_cast<std::uint64_t>(static_cast<double>(value))
                               : static_cast<std::uint64_t>(value));
    } else {
      columns[column].add(described.dictionary->code_of(value));
    }
  }

  /// One value for each column, in order.
  template <class... Values>
  [[gnu::noinline]] void add_row(const Values&... values) {
    std::size_t column = 0;
    (add(column++, values), ...);
  }

  SchemaPtr schema;
  std::vector<Cells> columns;
};

/// A cell that may be null. With `?:` in its place, GCC 12 warns that the absent value is uninitialised.
template <class Number>
std::optional<Number> only_if(bool present, Number value) {
  std::optional<Number> cell = value;
  if (!present) cell.reset();
  return cell;
}

/// Shows the batch in slices of at most `batch_rows`; not at all if it is empty.
void each_slice(const Batch& batch, const std::function<void(const Batch&)>& visit);

}  // namespace otfmill::table
