#pragma once

// The columns that a record's fields give, for any kind in the record table.

#include <string>
#include <unordered_map>
#include <vector>

#include "format/record_types.hpp"
#include "table/batch.hpp"
#include "trace/archive.hpp"

namespace otfmill::conversion {

void add_field_columns(const format::RecordType& type, std::vector<table::ColumnSchema>& columns);

/// `type`, `value`, `int_value`, `uint_value` and `text_value`.
void add_value_columns(std::vector<table::ColumnSchema>& columns);

/// A number as it is, a string's text, or the name of the definition that the value refers to.
std::string value_text(const trace::Definitions& definitions, Value value);

/// Adds cells to a batch from left to right. It keeps the codes of the texts that it has resolved.
class CellWriter {
 public:
  CellWriter(const trace::Archive& archive, table::Batch& batch)
      : archive_(archive), batch_(batch), codes_(batch.columns.size()) {}

  void begin_row(std::size_t column = 0) { column_ = column; }
  void add(std::uint64_t bits, bool present = true) { batch_.columns[column_++].add_or_null(bits, present); }
  void add_name(IdSpace space, std::uint64_t id);
  void add_value(Value value);
  /// Adds a field's cell for each of these rows at once. It must be no list, text or typed value.
  void add_column(const format::FieldType& field, std::span<const std::uint64_t> bits,
                  std::span<const std::uint32_t> rows);
  void add_fields(const format::RecordType& type, const format::Record& record);

 private:
  void add_scalar(const format::FieldType& field, std::uint64_t bits);
  void add_list(const format::FieldType& field, const format::Record& record);
  void add_enumeration(const format::Enumeration& enumeration, std::uint64_t value);

  template <class MakeText>
  std::uint32_t code_of(std::uint64_t key, MakeText make_text);

  const trace::Archive& archive_;
  table::Batch& batch_;
  std::size_t column_ = 0;
  std::vector<std::unordered_map<std::uint64_t, std::uint32_t>> codes_;  ///< For each column.
};

}  // namespace otfmill::conversion
