#include "format/definition_file.hpp"

#include "format/decode.hpp"

namespace otfmill::format {

DefinitionFileSummary decode_definition_file(ByteSpan file, std::uint64_t chunk_bytes, Section section, Record& record,
                                             const std::function<void(RecordPlace)>& on_record) {
  DefinitionFileSummary summary;
  for (std::uint64_t index = 0; index < chunk_count(file.size(), chunk_bytes); ++index) {
    const ChunkExtent extent = chunk_extent(file.size(), chunk_bytes, index);
    const ByteSpan chunk = file.subspan(extent.offset, extent.bytes);
    try {
      const bool big_endian = decode_chunk_header(chunk).big_endian;
      ByteReader reader(chunk, chunk_header_bytes, big_endian);
      for (; reader.peek() >= code::first_record; ++summary.records) {
        const RecordPlace place{extent.offset + reader.offset(), big_endian};
        if (const RecordType* type = find_record_type(section, reader.byte())) {
          decode_record(*type, reader, record);
          on_record(place);
        } else {
          reader.record();
          ++summary.unknown_records;
        }
      }
      check_chunk_end(chunk, reader.offset(), extent.last);
    } catch (const Malformed& malformed) {
      summary.fault = extent.fault(malformed);
      break;
    }
  }
  return summary;
}

}  // namespace otfmill::format
