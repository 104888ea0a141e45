#pragma once

// The columns that a record's fields give, for any kind in the record table.

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/memo.hpp"
#include "format/record_types.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"

namespace otfmill::conversion {

void add_field_columns(const format::RecordType& type, std::vector<table::ColumnSchema>& columns);

/// `type`, `value`, `int_value`, `uint_value` and `text_value`.
void add_value_columns(std::vector<table::ColumnSchema>& columns);

/// A number as it is, a string's text, or the name of the definition that the value refers to.
std::string value_text(const trace::Definitions& definitions, Value value);

/// Whether the value belongs in `uint_value`.
inline bool has_uint_value(Value value) {
  const auto space = format::space_of(value.type);
  const bool undefined = space && value.bits == format::undefined_id(*space);
  return !value.is_signed() && !value.is_real() && value.type != ValueType::string && !undefined;
}

/// Adds cells to a batch from left to right. It keeps the codes of the texts that it has resolved.
class CellWriter {
 public:
  static constexpr std::uint64_t no_code = UINT64_MAX;

  CellWriter(const trace::Archive& archive, table::Batch& batch)
      : archive_(archive), batch_(batch), codes_(batch.columns.size()) {}

  void begin_row(std::size_t column = 0) { column_ = column; }
  void add(std::uint64_t bits, bool present = true) { batch_.columns[column_++].add_or_null(bits, present); }
  void add_name(IdSpace space, std::uint64_t id);
  void add_value(Value value);
  /// Adds a field's cell for each of these rows at once. The rows must rise. It must be no list, text or typed value.
  void add_column(const format::FieldType& field, std::span<const std::uint64_t> bits,
                  std::span<const std::uint32_t> rows);
  void add_fields(const format::RecordType& type, const format::Record& record);

  /// The code in this column of the name that the id has; `no_code` for "undefined".
  std::uint64_t name_code(std::size_t column, IdSpace space, std::uint64_t id) {
    // One column may name things of several spaces. Only a location's id can leave no room for that in the key.
    if (id >> id_bits != 0) return find_name_code(column, space, id);
    return codes_of(column).recent.get(key_of(space, id), [&] { return find_name_code(column, space, id); });
  }
  std::uint64_t enumeration_code(std::size_t column, const format::Enumeration& enumeration, std::uint64_t value) {
    return codes_of(column).recent.get(value, [&] { return find_enumeration_code(column, enumeration, value); });
  }

 private:
  static constexpr int id_bits = 56;
  static std::uint64_t key_of(IdSpace space, std::uint64_t id) { return id | detail::to_bits(space) << id_bits; }

  struct Codes {
    base::Memo<std::uint64_t> recent;
    std::unordered_map<std::uint64_t, std::uint32_t> all;
  };
  Codes& codes_of(std::size_t column) {
    if (!codes_[column]) codes_[column] = std::make_unique<Codes>();
    return *codes_[column];
  }

  void add_scalar(const format::FieldType& field, std::uint64_t bits);
  void add_list(const format::FieldType& field, const format::Record& record);
  std::uint64_t find_name_code(std::size_t column, IdSpace space, std::uint64_t id);
  std::uint64_t find_enumeration_code(std::size_t column, const format::Enumeration& enumeration, std::uint64_t value);

  template <class MakeText>
  std::uint32_t code_of(std::size_t column, std::uint64_t key, MakeText make_text);

  const trace::Archive& archive_;
  table::Batch& batch_;
  std::size_t column_ = 0;
  std::vector<std::unique_ptr<Codes>> codes_;  ///< For each column of text.
};

}  // namespace otfmill::conversion
