#pragma once

// Bytes to records. All of these throw `Malformed`.

#include <vector>

#include "format/byte_reader.hpp"
#include "format/record_types.hpp"

namespace otfmill::format {

/// Decodes the record whose code was just read. Fields that an older version lacks get their defaults, and those
/// of a newer version are skipped.
void decode_record(const RecordType& type, ByteReader& reader, Record& record);

/// Decodes the attribute list whose code was just read.
void decode_attribute_list(ByteReader& reader, std::vector<AttributeValue>& attributes);

[[gnu::always_inline]] inline Value decode_value(ByteReader& reader) {
  const auto type = static_cast<ValueType>(reader.byte());
  if (type == ValueType::uint64) return {type, reader.packed64()};
  const std::uint64_t bits = reader.number(wire_of(type));
  const int unused_bits = type == ValueType::int8    ? 56
                          : type == ValueType::int16 ? 48
                          : type == ValueType::int32 ? 32
                                                     : 0;
  return {type, static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits)};
}

/// As `decode_attribute_list`, but calls `visit(attribute, value)` for each entry.
template <class Visit>
[[gnu::always_inline]] inline void each_attribute(ByteReader& reader, Visit visit) {
  ByteReader body = reader.record();
  for (std::uint32_t left = body.packed32(); left > 0; --left) {
    const AttributeId attribute{body.packed32()};
    visit(attribute, decode_value(body));
  }
}

}  // namespace otfmill::format
