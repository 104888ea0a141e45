#include <algorithm>
#include <map>
#include <vector>

#include "format/vectorised.hpp"
#include "output/csv/cell_texts.hpp"
#include "output/csv/csv_text.hpp"
#include "output/csv/digits.hpp"
#include "output/file_format.hpp"

namespace otfmill::output {
namespace {

/// Writes a few rows at a time, column by column, each row into a line of its own. Those loops are short and have no
/// branch on the column's type. Then it joins the lines.
class CsvEncoder final : public Encoder {
 public:
  explicit CsvEncoder(FormatOptions options) : options_(options) {}

  void encode(const Batch& batch, Block& block) override {
    describe_columns(batch);
    lines_.stride = 0;
    for (std::size_t first = 0; first < batch.rows(); first += decimals_block) {
      const std::size_t rows = std::min(decimals_block, batch.rows() - first);
      std::size_t room = format::copy_step;
      for (std::size_t index = 0; index < columns_.size(); ++index) room += 1 + prepare(batch, index, first, rows);
      if (room > lines_.stride) begin_lines(room, rows);
      for (std::size_t row = 0; row < rows; ++row) lines_.ends[row] = &lines_.bytes[row * lines_.stride + lines_.same];
      for (const CsvColumn& column : std::span(columns_).subspan(same_columns_)) add_column(column, first, rows);
      block.bytes.end_at(join_lines(lines_, rows, block.bytes.room(rows * room)));
    }
  }

 private:
  enum class Kind : std::uint8_t { unsigned_number, signed_number, shortest, fifteen_decimals, text, list };

  struct CsvColumn {
    Kind kind;
    unsigned char separator;      ///< What follows it.
    std::uint8_t separator_size;  ///< 0 if the next column shares its cell.
    const std::uint64_t* cells;
    std::span<const std::uint8_t> valid;
    CellTexts* texts;
    std::vector<std::string> lists;
  };

  struct Lines {
    Bytes bytes;
    std::size_t stride = 0;
    std::size_t same = 0;  ///< The size of the start that all lines share, which stays from rows to rows.
    std::array<unsigned char*, decimals_block> ends{};
  };

  static Kind kind_of(const table::ColumnSchema& column) {
    if (column.list) return Kind::list;
    if (column.type == ColumnType::text) return Kind::text;
    if (column.type == ColumnType::float64)
      return column.csv.fifteen_decimals ? Kind::fifteen_decimals : Kind::shortest;
    return column.type == ColumnType::uint64 ? Kind::unsigned_number : Kind::signed_number;
  }

  void describe_columns(const Batch& batch) {
    const std::vector<table::ColumnSchema>& schemas = batch.schema->columns;
    columns_.resize(schemas.size());
    same_columns_ = 0;
    for (std::size_t index = 0; index < schemas.size(); ++index) {
      CsvColumn& column = columns_[index];
      const bool last = index + 1 == schemas.size();
      column.kind = kind_of(schemas[index]);
      column.separator = last ? '\n' : ',';
      column.separator_size = !last && schemas[index + 1].csv.same_cell ? 0 : 1;
      column.cells = batch.columns[index].cells.data();
      column.valid = batch.columns[index].valid;
      if (column.kind != Kind::text) continue;
      const std::shared_ptr<base::Dictionary>& dictionary = schemas[index].dictionary;
      const bool quoted = schemas[index].csv.always_quoted;
      column.texts =
          &texts_.try_emplace({dictionary.get(), quoted}, dictionary, quoted, options_.raw_text).first->second;
      column.texts->make(batch.columns[index]);
      if (same_columns_ == index && column.valid.empty() && batch.columns[index].repeated == batch.rows())
        ++same_columns_;
    }
  }

  /// Returns the most room that one of these cells needs.
  std::size_t prepare(const Batch& batch, std::size_t index, std::size_t first, std::size_t rows) {
    CsvColumn& column = columns_[index];
    if (column.kind == Kind::text) return column.texts->longest();
    if (column.kind != Kind::list) return number_room;
    std::size_t size = 0;
    column.lists.clear();
    for (std::size_t row = first; row < first + rows; ++row)
      size = std::max(size, column.lists.emplace_back(csv_cell(json_list(batch, index, row), false, true)).size());
    return size;
  }

  void begin_lines(std::size_t room, std::size_t rows) {
    // An odd number of cache lines spreads the rows over the whole cache.
    constexpr std::size_t cache_line = 64;
    lines_.stride = ((room + cache_line - 1) / cache_line | 1) * cache_line;
    lines_.bytes.clear();
    lines_.bytes.resize(rows * lines_.stride);
    for (std::size_t row = 0; row < rows; ++row) lines_.ends[row] = &lines_.bytes[row * lines_.stride];
    for (const CsvColumn& column : std::span(columns_).first(same_columns_)) add_column(column, 0, rows);
    lines_.same = static_cast<std::size_t>(lines_.ends[0] - lines_.bytes.data());
  }

  void add_column(const CsvColumn& column, std::size_t first, std::size_t rows) {
    const std::size_t marked = std::clamp(column.valid.size(), first, first + rows) - first;
    const std::span<const std::uint8_t> valid = column.valid.subspan(marked > 0 ? first : 0, marked);
    const bool all_null = marked == rows && std::memchr(valid.data(), 1, rows) == nullptr;
    if (all_null && column.separator_size == 0) return;
    if (column.kind == Kind::fifteen_decimals && !all_null) decimals_.prepare({column.cells + first, rows});
    add_cells(column, {column.cells + first, rows}, valid, decimals_, lines_.ends.data());
  }

  OTFMILL_VECTORISED [[gnu::flatten]] static void add_cells(const CsvColumn& column,
                                                            std::span<const std::uint64_t> cells,
                                                            std::span<const std::uint8_t> valid,
                                                            const FifteenDecimals& decimals, unsigned char** ends) {
    const unsigned char separator = column.separator;
    const std::size_t separator_size = column.separator_size;
    const auto each = [&](auto write) {
      const auto end_cell = [&](std::size_t row, unsigned char* to) {
        *to = separator;
        ends[row] = to + separator_size;
      };
      std::size_t row = 0;
      for (; row < valid.size(); ++row) end_cell(row, valid[row] != 0 ? write(ends[row], row) : ends[row]);
      for (; row < cells.size(); ++row) end_cell(row, write(ends[row], row));
    };
    using To = unsigned char*;
    const auto real = [&](std::size_t row) { return std::bit_cast<double>(cells[row]); };
    switch (column.kind) {
      case Kind::text:
        return each([&, write = column.texts->writer()](To to, std::size_t row) { return write(to, cells[row]); });
      case Kind::fifteen_decimals:
        return each([&](To to, std::size_t row) { return decimals.write(to, row, real(row)); });
      case Kind::signed_number: return each([&](To to, std::size_t row) { return write_signed(to, cells[row]); });
      case Kind::unsigned_number: return each([&](To to, std::size_t row) { return write_unsigned(to, cells[row]); });
      case Kind::shortest: return each([&](To to, std::size_t row) { return write_shortest(to, real(row)); });
      case Kind::list:
        return each([&](To to, std::size_t row) { return std::ranges::copy(column.lists[row], to).out; });
    }
  }

  OTFMILL_VECTORISED static unsigned char* join_lines(const Lines& lines, std::size_t rows,
                                                      unsigned char* __restrict to) {
    for (std::size_t row = 0; row < rows; ++row) {
      const unsigned char* const line = &lines.bytes[row * lines.stride];
      to = format::copy_in_steps(line, static_cast<std::size_t>(lines.ends[row] - line), to);
    }
    return to;
  }

  FormatOptions options_;
  std::vector<CsvColumn> columns_;
  /// So many columns from the left hold one text in all rows.
  std::size_t same_columns_ = 0;
  Lines lines_;
  FifteenDecimals decimals_{};
  std::map<std::pair<const base::Dictionary*, bool>, CellTexts> texts_;
};

class CsvFraming final : public Framing {
 public:
  explicit CsvFraming(table::SchemaPtr schema) : schema_(std::move(schema)) {}

  void write_head(Bytes& out) override {
    for (const table::ColumnSchema& column : schema_->columns) {
      if (!column.csv.same_cell) append_text(out, csv_cell(column.name, false, false) + ",");
    }
    out.back() = '\n';
  }

 private:
  table::SchemaPtr schema_;
};

}  // namespace

FileFormat csv_format() {
  return {"csv",
          [](FormatOptions options) -> std::unique_ptr<Encoder> { return std::make_unique<CsvEncoder>(options); },
          [](table::SchemaPtr schema) -> std::unique_ptr<Framing> {
            return std::make_unique<CsvFraming>(std::move(schema));
          }};
}

}  // namespace otfmill::output
