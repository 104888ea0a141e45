#include "format/encode.hpp"

#include <algorithm>

#include "otfmill/error.hpp"

namespace otfmill::format {
namespace {

void append_number(Bytes& out, Wire wire, std::uint64_t bits) {
  out.end_at(store_number(out.room(max_packed_bytes), wire, bits));
}

void append_value(Bytes& out, Value value) { out.end_at(store_value(out.room(max_value_bytes), value)); }

/// Writes the code, lets `append_body` add the fields, and puts their length between the two.
template <class AppendBody>
void append_framed(Bytes& out, std::uint8_t code, AppendBody append_body) {
  out.push_back(code);
  out.push_back(escape);
  const std::size_t body = out.size();
  append_body();
  const std::uint64_t length = out.size() - body;
  if (length < escape) {
    out[body - 1] = static_cast<std::uint8_t>(length);
    return;
  }
  out.extend(sizeof length);
  std::copy_backward(&out[body], &out[body] + length, out.end());
  store(&out[body], length);
}

void append_id_map(Bytes& out, std::vector<Item> items) {
  std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.key < b.key; });
  const bool sparse = !items.empty() && items.back().key != items.size() - 1;
  out.push_back(sparse ? 1 : 0);
  for (const Item& item : items) {
    if (sparse) append_number(out, Wire::packed64, item.key);
    append_number(out, Wire::packed64, item.value.bits);
  }
}

void append_list(Bytes& out, const FieldType& field, const std::vector<Item>& items) {
  if (field.list_length == Wire::byte && items.size() > UINT8_MAX) {
    throw LimitError("OTF2 holds at most 255 " + std::string(field.name) + " in one record");
  }
  append_number(out, field.list_length, items.size());
  if (field.wire == Wire::id_mapping) return append_id_map(out, items);
  for (const Item& item : items) {
    if (field.wire == Wire::io_property) {
      append_number(out, Wire::byte, item.key);
      append_value(out, item.value);
      continue;
    }
    if (field.wire == Wire::metric_value) out.push_back(static_cast<std::uint8_t>(item.value.type));
    append_number(out, field.wire, item.value.bits);
  }
}

void append_field(Bytes& out, const FieldType& field, const Record& record) {
  if (field.is_list()) {
    append_list(out, field, record.items);
  } else if (field.meaning == Meaning::retired) {
    // Only readers older than the format that we declare look at it: "unknown", or an undefined string.
    append_number(out, field.wire, field.wire == Wire::byte ? 0 : UINT32_MAX);
  } else if (field.wire == Wire::text) {
    const std::string_view text = record.text.c_str() + record.fields[field.index];
    std::copy_n(text.data(), text.size() + 1, out.extend(text.size() + 1));
  } else if (field.wire == Wire::value) {
    append_value(out, record.items.front().value);
  } else {
    append_number(out, field.wire, record.fields[field.index]);
  }
}

}  // namespace

void encode_record(const Record& record, Bytes& out) {
  const RecordType& type = type_of(record);
  if (type.section == Section::event && has_no_length(EventKind{type.code})) {
    out.push_back(type.code);
    return append_field(out, type.fields.front(), record);
  }
  append_framed(out, type.code, [&] {
    for (const FieldType& field : type.stored) append_field(out, field, record);
  });
}

void encode_attribute_list(std::span<const AttributeValue> attributes, Bytes& out) {
  if (attributes.empty()) return;
  append_framed(out, code::attribute_list, [&] {
    append_number(out, Wire::packed32, attributes.size());
    for (const AttributeValue& entry : attributes) {
      append_number(out, Wire::packed32, entry.attribute.value);
      append_value(out, entry.value);
    }
  });
}

}  // namespace otfmill::format
