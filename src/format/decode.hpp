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

}  // namespace otfmill::format
