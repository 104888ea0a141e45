// A block is a row group. The numbers are those of parquet.thrift in Apache's parquet-format.

#include <array>
#include <bit>

#include "format/wire.hpp"
#include "output/arrow/ipc_messages.hpp"
#include "output/file_format.hpp"
#include "output/parquet/column_chunk.hpp"
#include "output/parquet/thrift.hpp"

namespace otfmill::output {
namespace parquet {
namespace {

using Type = ThriftWriter::Type;

constexpr std::string_view file_magic = "PAR1";
/// A row group's ordinal is an i16, and some readers refuse a file with more.
constexpr std::size_t most_row_groups = INT16_MAX;
enum class PhysicalType : std::uint8_t { int32 = 1, int64 = 2, float64 = 5, byte_array = 6 };
enum class Repetition : std::uint8_t { required = 0, optional = 1, repeated = 2 };
enum class ConvertedType : std::uint8_t { utf8 = 0, list = 3, uint32 = 13, uint64 = 14 };

PhysicalType physical_type(ColumnType type) {
  if (type == ColumnType::text) return PhysicalType::byte_array;
  if (type == ColumnType::float64) return PhysicalType::float64;
  return type == ColumnType::int32 || type == ColumnType::uint32 ? PhysicalType::int32 : PhysicalType::int64;
}

std::string base64(format::ByteSpan bytes) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - first, 3);
    std::size_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::size_t{bytes[first + i]} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? alphabet[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

void write_leaf(ThriftWriter& thrift, std::string_view name, ColumnType type, Repetition repetition) {
  thrift.begin_element();
  thrift.i32(1, physical_type(type));
  thrift.i32(3, repetition);
  thrift.text(4, name);
  if (type == ColumnType::text) {
    thrift.i32(6, ConvertedType::utf8);
    thrift.begin_struct(10);
    thrift.empty_struct(1);
    thrift.end_struct();
  } else if (type == ColumnType::uint32 || type == ColumnType::uint64) {
    thrift.i32(6, type == ColumnType::uint32 ? ConvertedType::uint32 : ConvertedType::uint64);
    thrift.begin_struct(10);
    thrift.begin_struct(10);
    thrift.i8(1, type == ColumnType::uint32 ? 32 : 64);
    thrift.boolean(2, false);
    thrift.end_struct();
    thrift.end_struct();
  }
  thrift.end_struct();
}

/// A group of one child.
void write_group(ThriftWriter& thrift, std::string_view name, Repetition repetition, bool is_list) {
  thrift.begin_element();
  thrift.i32(3, repetition);
  thrift.text(4, name);
  thrift.i32(5, 1);
  if (is_list) {
    thrift.i32(6, ConvertedType::list);
    thrift.begin_struct(10);
    thrift.empty_struct(3);
    thrift.end_struct();
  }
  thrift.end_struct();
}

void write_schema(ThriftWriter& thrift, const table::Schema& schema) {
  std::size_t elements = 1;
  for (const table::ColumnSchema& column : schema.columns) elements += column.list ? 3 : 1;
  thrift.begin_list(2, Type::structure, elements);
  thrift.begin_element();
  thrift.text(4, "schema");
  thrift.i32(5, schema.columns.size());
  thrift.end_struct();
  for (const table::ColumnSchema& column : schema.columns) {
    if (column.list) {
      write_group(thrift, column.name, Repetition::required, true);
      write_group(thrift, "list", Repetition::repeated, false);
    }
    write_leaf(thrift, column.list ? "element" : column.name, column.type,
               column.nullable ? Repetition::optional : Repetition::required);
  }
}

void write_column_chunk(ThriftWriter& thrift, const table::ColumnSchema& column, const ColumnChunk& chunk,
                        std::uint64_t offset) {
  thrift.begin_element();
  thrift.i64(2, 0);  // Deprecated, but required.
  thrift.begin_struct(3);
  thrift.i32(1, physical_type(column.type));
  thrift.begin_list(2, Type::i32, static_cast<std::size_t>(std::popcount(chunk.encodings)));
  for (std::uint32_t left = chunk.encodings; left != 0; left &= left - 1) thrift.number(std::countr_zero(left));
  thrift.begin_list(3, Type::binary, column.list ? 3 : 1);
  thrift.text(column.name);
  if (column.list) {
    thrift.text("list");
    thrift.text("element");
  }
  thrift.i32(4, chunk.codec);
  thrift.i64(5, chunk.levels);
  thrift.i64(6, chunk.uncompressed_bytes);
  thrift.i64(7, chunk.end - chunk.begin);
  thrift.i64(9, offset + chunk.data_page);
  if (chunk.data_page != chunk.begin) thrift.i64(11, offset + chunk.begin);
  thrift.begin_struct(12);
  thrift.i64(3, chunk.nulls);
  if (chunk.range) {
    thrift.text(5, chunk.range->second);
    thrift.text(6, chunk.range->first);
  }
  if (column.type == ColumnType::float64) thrift.i64(9, chunk.nans);
  thrift.end_struct();
  thrift.end_struct();
  thrift.end_struct();
}

/// With Arrow's schema beside Parquet's own, readers keep text dictionary-encoded.
void write_metadata(ThriftWriter& thrift, const table::Schema& schema) {
  Bytes arrow_schema;
  arrow::append_schema_message(schema, arrow_schema);
  const std::string encoded = base64(arrow_schema);
  const std::array<std::pair<std::string_view, std::string_view>, 2> entries = {
      {{layout_version_key, layout_version}, {"ARROW:schema", encoded}}};
  thrift.begin_list(5, Type::structure, entries.size());
  for (const auto& [key, value] : entries) {
    thrift.begin_element();
    thrift.text(1, key);
    thrift.text(2, value);
    thrift.end_struct();
  }
}

class ParquetEncoder final : public Encoder {
 public:
  explicit ParquetEncoder(FormatOptions options) : columns_(options) {}

  void encode(const Batch& batch, Block& block) override {
    std::vector<ColumnChunk> chunks;
    chunks.reserve(batch.columns.size());
    for (std::size_t index = 0; index < batch.columns.size(); ++index) {
      chunks.push_back(columns_.encode(batch.schema->columns[index], batch.columns[index], block.bytes));
    }
    block.layout = std::move(chunks);
  }

 private:
  ColumnEncoder columns_;
};

class ParquetFraming final : public Framing {
 public:
  explicit ParquetFraming(table::SchemaPtr schema) : schema_(std::move(schema)) {}

  void write_head(Bytes& out) override { append_text(out, file_magic); }

  void place(const Block& block, std::uint64_t offset) override {
    const auto& chunks = std::any_cast<const std::vector<ColumnChunk>&>(block.layout);
    ThriftWriter thrift(row_groups_);
    thrift.begin_list(1, Type::structure, chunks.size());
    std::uint64_t uncompressed_bytes = 0;
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      write_column_chunk(thrift, schema_->columns[index], chunks[index], offset);
      uncompressed_bytes += chunks[index].uncompressed_bytes;
    }
    thrift.i64(2, uncompressed_bytes);
    thrift.i64(3, block.rows);
    thrift.i64(5, offset);
    thrift.i64(6, block.bytes.size());
    thrift.end_struct();
    ++row_group_count_;
    rows_ += block.rows;
  }

  void write_tail(Bytes& out) override {
    ThriftWriter thrift(out);
    thrift.i32(1, 1);  // The version that parquet.thrift asks for, whatever the encodings.
    write_schema(thrift, *schema_);
    thrift.i64(3, rows_);
    thrift.begin_list(4, Type::structure, row_group_count_);
    out.append(row_groups_);
    if (!schema_->plain) write_metadata(thrift, *schema_);
    thrift.text(6, "otfmill version " OTFMILL_VERSION " (build " OTFMILL_VERSION ")");
    // Each column is ordered as its type is. Without saying so, readers ignore the statistics.
    thrift.begin_list(7, Type::structure, schema_->columns.size());
    for (std::size_t index = 0; index < schema_->columns.size(); ++index) {
      thrift.begin_element();
      thrift.empty_struct(1);
      thrift.end_struct();
    }
    thrift.end_struct();
    const auto footer_bytes = static_cast<std::uint32_t>(out.size());
    format::store(out.extend(sizeof footer_bytes), footer_bytes);
    append_text(out, file_magic);
  }

 private:
  table::SchemaPtr schema_;
  Bytes row_groups_;
  std::size_t row_group_count_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace
}  // namespace parquet

FileFormat parquet_format() {
  return {"parquet",
          [](FormatOptions options) -> std::unique_ptr<Encoder> {
            return std::make_unique<parquet::ParquetEncoder>(options);
          },
          [](table::SchemaPtr schema) -> std::unique_ptr<Framing> {
            return std::make_unique<parquet::ParquetFraming>(std::move(schema));
          },
          parquet::most_row_groups};
}

}  // namespace otfmill::output
