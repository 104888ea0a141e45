#pragma once

// The frame that all files but the anchor share: chunks of one size, each a header, records and an end mark.

#include <cstdint>
#include <optional>
#include <string>

#include "format/byte_reader.hpp"

namespace otfmill::format {

struct ChunkHeader {
  bool big_endian = false;
  std::uint64_t first_event = 0;
  std::uint64_t last_event = 0;
};

/// What is wrong with a file, and where.
struct Fault {
  enum class Kind : std::uint8_t { missing, empty, truncated, corrupt };
  Kind kind{};
  std::uint64_t offset = 0;
  std::string cause;
};

/// Where one chunk lies in its file.
struct ChunkExtent {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool last = false;

  /// A record that runs out of bytes means truncation in a file's last chunk, and corruption in any other.
  [[nodiscard]] Fault fault(const Malformed& malformed) const;
};

/// At least one. A last chunk that is exactly full leaves one more byte in the file, which is no chunk.
std::uint64_t chunk_count(std::uint64_t file_bytes, std::uint64_t chunk_bytes);
ChunkExtent chunk_extent(std::uint64_t file_bytes, std::uint64_t chunk_bytes, std::uint64_t chunk);

/// Throws `Malformed`.
ChunkHeader decode_chunk_header(ByteSpan chunk);

/// Checks the end mark at `offset` and that only padding follows it. Throws `Malformed`.
void check_chunk_end(ByteSpan bytes, std::size_t offset, bool last_chunk);

}  // namespace otfmill::format
