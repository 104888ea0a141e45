#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "format/chunk.hpp"
#include "format/record_types.hpp"

namespace otfmill::format {

struct DefinitionFileSummary {
  std::uint64_t records = 0;  ///< Unknown ones included.
  std::uint64_t unknown_records = 0;
  std::optional<Fault> fault;  ///< Decoding stopped here.
};

/// Where a record starts in its file.
struct RecordPlace {
  std::uint64_t offset = 0;
  bool big_endian = false;
};

/// Decodes a whole file of global definitions, local definitions or markers into `record`, one after the other, and
/// calls `on_record` after each.
DefinitionFileSummary decode_definition_file(ByteSpan file, std::uint64_t chunk_bytes, Section section, Record& record,
                                             const std::function<void(RecordPlace)>& on_record);

}  // namespace otfmill::format
