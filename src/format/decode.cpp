#include "format/decode.hpp"

#include "format/old_versions.hpp"

namespace otfmill::format {
namespace {

// Thousands of locations may have thousands of entries each. The reader is a copy, so that it stays in registers.
ByteReader decode_id_map(ByteReader reader, std::uint64_t length, std::vector<Item>& items) {
  const std::uint8_t mode = reader.byte();
  if (mode > 1) reader.fail("a mapping table is neither dense nor sparse");
  if (length > reader.remaining()) reader.fail("a mapping table is longer than its record");
  items.resize(length);
  std::uint64_t place = 0;
  for (Item& item : items) {
    item.key = mode == 0 ? place++ : reader.packed64();
    item.value.bits = reader.packed64();
  }
  return reader;
}

// The list grows as its elements are read, so a length that the file merely claims allocates nothing.
void decode_list(const FieldType& field, ByteReader& reader, std::vector<Item>& items) {
  const std::uint64_t length = reader.number(field.list_length);
  if (field.wire == Wire::id_mapping) {
    reader = decode_id_map(reader, length, items);
    return;
  }
  for (std::uint64_t i = 0; i < length; ++i) {
    Item& item = items.emplace_back();
    if (field.wire == Wire::io_property) {
      item.key = reader.byte();
      item.value = decode_value(reader);
    } else if (field.wire == Wire::metric_value) {
      item.value.type = static_cast<ValueType>(reader.byte());
      item.value.bits = reader.packed64();
    } else {
      item.value.bits = reader.number(field.wire);
    }
  }
}

}  // namespace

void decode_record(const RecordType& type, ByteReader& reader, Record& record) {
  record.section = type.section;
  record.code = type.code;
  record.fields = {};
  record.items.clear();
  record.text.clear();
  if (type.section == Section::event && has_no_length(EventKind{type.code})) {
    record.fields[0] = reader.number(type.fields[0].wire);
    return;
  }
  ByteReader body = reader.record();
  std::uint64_t retired = 0;
  for (const FieldType& field : type.stored) {
    if (field.added && body.remaining() == 0) return fill_added_fields(record, retired);
    if (field.is_list()) {
      decode_list(field, body, record.items);
    } else if (field.wire == Wire::text) {
      record.fields[field.index] = record.text.size();
      record.text.append(body.text()).push_back('\0');
    } else if (field.wire == Wire::value) {
      record.items.push_back({0, decode_value(body)});
    } else {
      (field.meaning == Meaning::retired ? retired : record.fields[field.index]) = body.number(field.wire);
    }
  }
}

void decode_attribute_list(ByteReader& reader, std::vector<AttributeValue>& attributes) {
  attributes.clear();
  each_attribute(reader, [&](AttributeId attribute, Value value) { attributes.push_back({attribute, value}); });
}

}  // namespace otfmill::format
