#include "convert/tables/record_columns.hpp"

#include <fmt/format.h>

namespace otfmill::conversion {
namespace {

using format::FieldType;
using format::Meaning;

bool is_string_id(const FieldType& field) { return field.meaning == Meaning::id && field.space == IdSpace::string; }

ColumnType column_type(const FieldType& field) {
  switch (field.meaning) {
    case Meaning::signed_number:
    case Meaning::time: return ColumnType::int64;
    case Meaning::real: return ColumnType::float64;
    case Meaning::enumeration:
    case Meaning::text:
    case Meaning::compound: return ColumnType::text;
    default:
      if (is_string_id(field)) return ColumnType::text;
      return field.wire == format::Wire::packed64 ? ColumnType::uint64 : ColumnType::uint32;
  }
}

/// Whether OTF2's "undefined" may stand in the field. A parameter's value is whatever the program said.
bool may_be_undefined(const FieldType& field) {
  const bool number = field.meaning == Meaning::count || field.meaning == Meaning::signed_number;
  return !field.is_list() &&
         (field.meaning == Meaning::id || field.meaning == Meaning::peer || (number && field.name != "value"));
}

}  // namespace

void add_value_columns(std::vector<table::ColumnSchema>& columns) {
  columns.push_back(table::column("type", ColumnType::text, "The value's type"));
  columns.push_back(table::column("value", ColumnType::float64, "The value, if it is a number").or_null());
  columns.push_back(table::column("int_value", ColumnType::int64, "The exact value, if it is signed").or_null());
  columns.push_back(
      table::column("uint_value", ColumnType::uint64, "The exact value, if it is unsigned or an id").or_null());
  columns.push_back(
      table::column("text_value", ColumnType::text, "A string, or the name of what the id refers to").or_null());
}

void add_field_columns(const format::RecordType& type, std::vector<table::ColumnSchema>& columns) {
  for (const FieldType& field : type.fields) {
    if (field.meaning == Meaning::value) {
      add_value_columns(columns);
      continue;
    }
    columns.push_back(
        table::column(std::string(field.name) + (field.meaning == Meaning::time ? "_ns" : ""), column_type(field)));
    columns.back().nullable = may_be_undefined(field);
    columns.back().list = field.is_list();
  }
}

std::string value_text(const trace::Definitions& definitions, Value value) {
  if (const auto space = format::space_of(value.type)) return definitions.name(*space, value.bits);
  if (value.is_real()) return fmt::format("{}", value.to_double());
  return value.is_signed() ? std::to_string(static_cast<std::int64_t>(value.bits)) : std::to_string(value.bits);
}

template <class MakeText>
std::uint32_t CellWriter::code_of(std::size_t column, std::uint64_t key, MakeText make_text) {
  const auto [entry, added] = codes_of(column).all.try_emplace(key);
  if (added) entry->second = batch_.schema->columns[column].dictionary->code_of(make_text());
  return entry->second;
}

std::uint64_t CellWriter::find_name_code(std::size_t column, IdSpace space, std::uint64_t id) {
  if (id == format::undefined_id(space)) return no_code;
  base::Dictionary& dictionary = *batch_.schema->columns[column].dictionary;
  if (space == IdSpace::string && dictionary.has_store())
    return archive_.definitions().code_in(dictionary, {static_cast<std::uint32_t>(id)});
  const auto name = [&] { return archive_.definitions().name(space, id); };
  return id >> id_bits != 0 ? dictionary.code_of(name()) : code_of(column, key_of(space, id), name);
}

std::uint64_t CellWriter::find_enumeration_code(std::size_t column, const format::Enumeration& enumeration,
                                                std::uint64_t value) {
  return code_of(column, value, [&] { return enumeration.text(value); });
}

void CellWriter::add_name(IdSpace space, std::uint64_t id) {
  const std::uint64_t code = name_code(column_, space, id);
  add(code, code != no_code);
}

void CellWriter::add_value(Value value) {
  const auto space = format::space_of(value.type);
  add(enumeration_code(column_, format::enumeration_of<ValueType>(), detail::to_bits(value.type)));
  add(std::bit_cast<std::uint64_t>(value.to_double()), !space);
  add(value.bits, value.is_signed());
  add(value.bits, has_uint_value(value));
  space ? add_name(*space, value.bits) : add(0, false);
}

void CellWriter::add_list(const FieldType& field, const format::Record& record) {
  const trace::Definitions& definitions = archive_.definitions();
  for (const format::Item& item : record.items) {
    if (field.meaning == Meaning::compound) {
      const auto property = detail::from_item<IoParadigmProperty>(item);
      batch_.add(column_, format::name_of(property.property) + "=" + value_text(definitions, property.value));
    } else if (is_string_id(field)) {
      batch_.add(column_, definitions.name(IdSpace::string, item.value.bits));
    } else {
      batch_.columns[column_].add(item.value.bits);
    }
  }
  batch_.columns[column_++].end_list();
}

void CellWriter::add_fields(const format::RecordType& type, const format::Record& record) {
  for (const FieldType& field : type.fields) {
    const std::uint64_t bits = record.fields[field.index];
    if (field.is_list()) {
      add_list(field, record);
    } else if (field.meaning == Meaning::value) {
      add_value(record.items.front().value);
    } else if (field.meaning == Meaning::text) {
      batch_.add(column_++, std::string_view(record.text.c_str() + bits));
    } else {
      add_scalar(field, bits);
    }
  }
}

void CellWriter::add_scalar(const FieldType& field, std::uint64_t bits) {
  if (field.meaning == Meaning::enumeration) return add(enumeration_code(column_, *field.enumeration, bits));
  if (field.meaning == Meaning::time) return add(static_cast<std::uint64_t>(archive_.clock().nanoseconds({bits})));
  if (is_string_id(field)) return add_name(IdSpace::string, bits);
  add(bits, bits != field.undefined() || !may_be_undefined(field));
}

void CellWriter::add_column(const FieldType& field, std::span<const std::uint64_t> bits,
                            std::span<const std::uint32_t> rows) {
  const std::size_t index = column_;
  table::Cells& column = batch_.columns[index];
  if (field.meaning == Meaning::enumeration) {
    std::transform(rows.begin(), rows.end(), column.cells.extend(rows.size()),
                   [&](std::uint32_t row) { return enumeration_code(index, *field.enumeration, bits[row]); });
  } else if (column_type(field) == ColumnType::text || field.meaning == Meaning::time) {
    for (const std::uint32_t row : rows) {
      column_ = index;
      add_scalar(field, bits[row]);
    }
  } else {
    if (!rows.empty() && rows.back() - rows.front() + 1 == rows.size()) {
      column.add_all(bits.subspan(rows.front(), rows.size()));
    } else {
      std::transform(rows.begin(), rows.end(), column.cells.extend(rows.size()),
                     [&](std::uint32_t row) { return bits[row]; });
    }
    if (may_be_undefined(field)) column.mark_nulls(rows.size(), field.undefined());
  }
  column_ = index + 1;
}

}  // namespace otfmill::conversion
