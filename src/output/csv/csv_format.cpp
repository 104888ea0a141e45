#include <cstring>
#include <map>
#include <vector>

#include "output/csv/csv_text.hpp"
#include "output/csv/digits.hpp"
#include "output/file_format.hpp"

namespace otfmill::output {
namespace {

/// Texts are copied in steps of this, which is faster than copying their exact length.
constexpr std::size_t copy_step = 32;

/// A dictionary's texts as CSV cells, each made when it is first used.
class CellTexts {
 public:
  struct Cell {
    std::size_t offset = 0;
    std::size_t size = 0;  ///< 0 until it is made.
  };

  CellTexts(std::shared_ptr<trace::Dictionary> dictionary, bool always_quoted, bool raw)
      : dictionary_(std::move(dictionary)), always_quoted_(always_quoted), raw_(raw) {}

  void cover_dictionary() { cells_.resize(dictionary_->size()); }

  Cell cell(std::size_t code) {
    if (cells_[code].size == 0) [[unlikely]]
      make(code);
    return cells_[code];
  }

  /// Needs room for `copy_step` more than the cell.
  unsigned char* write(unsigned char* to, Cell cell) const {
    const unsigned char* const from = pool_.data() + cell.offset;
    std::memcpy(to, from, copy_step);
    for (std::size_t done = copy_step; done < cell.size; done += copy_step)
      std::memcpy(to + done, from + done, copy_step);
    return to + cell.size;
  }

 private:
  [[gnu::noinline]] void make(std::size_t code) {
    const std::string text = csv_cell((*dictionary_)[code], always_quoted_, raw_);
    cells_[code] = {pool_.size(), text.size()};
    append_text(pool_, text);
    pool_.room(copy_step);
  }

  std::shared_ptr<trace::Dictionary> dictionary_;
  bool always_quoted_;
  bool raw_;
  std::vector<Cell> cells_;
  Bytes pool_;
};

class CsvEncoder final : public Encoder {
 public:
  explicit CsvEncoder(FormatOptions options) : options_(options) {}

  void encode(const Batch& batch, Block& block) override {
    describe_columns(batch);
    Bytes& out = block.bytes;
    const std::size_t row_room = columns_.size() * (number_room + 1);
    unsigned char* to = out.room(row_room);
    const unsigned char* limit = to;  // Up to here, a row of numbers fits.
    const auto make_room = [&](std::size_t bytes) {
      if (static_cast<std::ptrdiff_t>(bytes) <= limit - to) [[likely]]
        return;
      constexpr std::size_t step = 1 << 16;
      out.end_at(to);
      to = out.room(bytes + step + row_room);
      limit = to + bytes + step;
    };
    const std::span<const CsvColumn> columns = columns_;
    for (std::size_t row = 0, rows = batch.rows(); row < rows; ++row) {
      make_room(0);
      for (const CsvColumn& column : columns) {
        const bool null = row < column.valid.size() && column.valid[row] == 0;
        switch (null ? Kind::null : column.kind) {
          case Kind::null: break;
          case Kind::unsigned_number: to = write_unsigned(to, column.cells[row]); break;
          case Kind::signed_number: to = write_signed(to, column.cells[row]); break;
          case Kind::shortest: to = write_shortest(to, std::bit_cast<double>(column.cells[row])); break;
          case Kind::fifteen_decimals: to = write_fifteen_decimals(to, std::bit_cast<double>(column.cells[row])); break;
          case Kind::text: {
            const CellTexts::Cell cell = column.texts->cell(column.cells[row]);
            make_room(cell.size);
            to = column.texts->write(to, cell);
            break;
          }
          case Kind::list: {
            const std::string cell =
                csv_cell(json_list(batch, static_cast<std::size_t>(&column - columns.data()), row), false, true);
            make_room(cell.size());
            to = std::copy(cell.begin(), cell.end(), to);
          }
        }
        *to = column.separator;
        to += column.separator != 0 ? 1 : 0;
      }
    }
    out.end_at(to);
  }

 private:
  enum class Kind : std::uint8_t { null, unsigned_number, signed_number, shortest, fifteen_decimals, text, list };

  struct CsvColumn {
    Kind kind;
    unsigned char separator;  ///< What follows it; 0 for nothing.
    const std::uint64_t* cells;
    std::span<const std::uint8_t> valid;
    CellTexts* texts;
  };

  static Kind kind_of(const tables::ColumnSchema& column) {
    if (column.list) return Kind::list;
    if (column.type == ColumnType::text) return Kind::text;
    if (column.type == ColumnType::float64)
      return column.csv.fifteen_decimals ? Kind::fifteen_decimals : Kind::shortest;
    return column.type == ColumnType::uint64 ? Kind::unsigned_number : Kind::signed_number;
  }

  void describe_columns(const Batch& batch) {
    columns_.clear();
    for (std::size_t index = 0; index < batch.columns.size(); ++index) {
      const tables::ColumnSchema& column = batch.schema->columns[index];
      CellTexts* texts = nullptr;
      if (kind_of(column) == Kind::text) {
        const bool quoted = column.csv.always_quoted;
        texts = &texts_.try_emplace({column.dictionary.get(), quoted}, column.dictionary, quoted, options_.raw_text)
                     .first->second;
        texts->cover_dictionary();
      }
      if (column.csv.same_cell) columns_.back().separator = 0;
      columns_.push_back({kind_of(column), ',', batch.columns[index].cells.data(), batch.columns[index].valid, texts});
    }
    columns_.back().separator = '\n';
  }

  FormatOptions options_;
  std::vector<CsvColumn> columns_;
  std::map<std::pair<const trace::Dictionary*, bool>, CellTexts> texts_;
};

class CsvFraming final : public Framing {
 public:
  explicit CsvFraming(tables::SchemaPtr schema) : schema_(std::move(schema)) {}

  void write_head(Bytes& out) override {
    for (const tables::ColumnSchema& column : schema_->columns) {
      if (!column.csv.same_cell) append_text(out, csv_cell(column.name, false, false) + ",");
    }
    out.back() = '\n';
  }

 private:
  tables::SchemaPtr schema_;
};

}  // namespace

FileFormat csv_format() {
  return {"csv",
          [](FormatOptions options) -> std::unique_ptr<Encoder> { return std::make_unique<CsvEncoder>(options); },
          [](tables::SchemaPtr schema) -> std::unique_ptr<Framing> {
            return std::make_unique<CsvFraming>(std::move(schema));
          }};
}

}  // namespace otfmill::output
