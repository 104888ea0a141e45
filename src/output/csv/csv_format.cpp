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

class CsvEncoder final : public Encoder {
 public:
  explicit CsvEncoder(FormatOptions options) : options_(options) {}

  void encode(const Batch& batch, Block& block) override {
    describe_columns(batch);
    for (std::size_t first = 0; first < batch.rows(); first += decimals_block) {
      const std::size_t rows = std::min(decimals_block, batch.rows() - first);
      std::size_t room = CellTexts::copy_step;
      for (std::size_t index = 0; index < columns_.size(); ++index)
        room += rows * (1 + prepare(batch, index, first, rows));
      block.bytes.end_at(write_rows(columns_, first, rows, block.bytes.room(room)));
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
    FifteenDecimals decimals;
    std::vector<std::string> lists;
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
    }
  }

  /// Does the work that is best done for several rows at once. Returns the most room that one of these cells needs.
  std::size_t prepare(const Batch& batch, std::size_t index, std::size_t first, std::size_t rows) {
    CsvColumn& column = columns_[index];
    if (column.kind == Kind::text) return column.texts->longest();
    if (column.kind == Kind::fifteen_decimals) column.decimals.prepare({column.cells + first, rows});
    if (column.kind != Kind::list) return number_room;
    std::size_t size = 0;
    column.lists.clear();
    for (std::size_t row = first; row < first + rows; ++row) {
      size += column.lists.emplace_back(csv_cell(json_list(batch, index, row), false, true)).size();
    }
    return size / rows + 1;
  }

  OTFMILL_VECTORISED static unsigned char* write_rows(std::span<const CsvColumn> columns, std::size_t first,
                                                      std::size_t rows, unsigned char* __restrict to) {
    for (std::size_t row = first; row < first + rows; ++row) {
      for (const CsvColumn& column : columns) {
        if (row >= column.valid.size() || column.valid[row] != 0) to = write_cell(column, row, row - first, to);
        *to = column.separator;
        to += column.separator_size;
      }
    }
    return to;
  }

  [[gnu::always_inline]] static unsigned char* write_cell(const CsvColumn& column, std::size_t row,
                                                          std::size_t prepared, unsigned char* to) {
    if (column.kind == Kind::text) return column.texts->write(to, column.cells[row]);
    if (column.kind == Kind::fifteen_decimals)
      return column.decimals.write(to, prepared, std::bit_cast<double>(column.cells[row]));
    if (column.kind == Kind::signed_number) return write_signed(to, column.cells[row]);
    if (column.kind == Kind::unsigned_number) return write_unsigned(to, column.cells[row]);
    if (column.kind == Kind::shortest) return write_shortest(to, std::bit_cast<double>(column.cells[row]));
    return std::copy(column.lists[prepared].begin(), column.lists[prepared].end(), to);
  }

  FormatOptions options_;
  std::vector<CsvColumn> columns_;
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
