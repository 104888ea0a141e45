#include "format/chunk.hpp"

#include <algorithm>

namespace otfmill::format {

Fault ChunkExtent::fault(const Malformed& malformed) const {
  if (malformed.cut_short && last)
    return {offset + bytes == 0 ? Fault::Kind::empty : Fault::Kind::truncated, offset + bytes, ""};
  return {Fault::Kind::corrupt, offset + malformed.offset, malformed.what()};
}

std::uint64_t chunk_count(std::uint64_t file_bytes, std::uint64_t chunk_bytes) {
  return file_bytes < 2 ? 1 : (file_bytes - 2) / chunk_bytes + 1;
}

ChunkExtent chunk_extent(std::uint64_t file_bytes, std::uint64_t chunk_bytes, std::uint64_t chunk) {
  const std::uint64_t offset = chunk * chunk_bytes;
  const bool last = chunk + 1 == chunk_count(file_bytes, chunk_bytes);
  return {offset, last ? file_bytes - offset : chunk_bytes, last};
}

ChunkHeader decode_chunk_header(ByteSpan chunk) {
  ByteReader marks(chunk, 0, false);
  if (marks.peek() != code::chunk_header) marks.fail("a chunk does not start with a header");
  marks.byte();
  const bool big_endian = marks.peek() == big_endian_mark;
  if (!big_endian && marks.peek() != little_endian_mark) marks.fail("a chunk has no valid byte-order mark");
  ByteReader numbers(chunk, 2, big_endian);
  const std::uint64_t first_event = numbers.fixed(8);
  return {big_endian, first_event, numbers.fixed(8)};
}

void check_chunk_end(ByteSpan bytes, std::size_t offset, bool last_chunk) {
  const std::uint8_t mark = bytes[offset];
  if (mark != code::end_of_chunk && mark != code::end_of_file)
    throw Malformed(offset, "no record has this code", false);
  const bool closed =
      mark == code::end_of_file && offset + 1 < bytes.size() && bytes[offset + 1] == code::end_of_buffer;
  const ByteSpan padding = bytes.subspan(offset + (closed ? 2 : 1));
  // Archives that were kept in version control, or opened in an editor, have gained a final line break.
  const auto is_padding = [&](std::uint8_t byte) { return byte == 0 || (closed && (byte == '\n' || byte == '\r')); };
  if (!std::all_of(padding.begin(), padding.end(), is_padding)) {
    throw Malformed(offset, "data follows an end mark", false);
  }
  if (mark == code::end_of_file && !last_chunk) throw Malformed(offset, "chunks follow the file's end mark", false);
  if (mark == code::end_of_chunk && last_chunk) throw Malformed(offset, "the file has no end mark", true);
}

}  // namespace otfmill::format
