#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "format/buffer.hpp"

namespace otfmill::format {

/// The version whose records and enumerations the record table holds.
constexpr std::array<std::uint8_t, 3> newest_known_version = {3, 2, 0};

/// The small file, usually `traces.otf2`, that names an archive and says how its other files are stored.
struct Anchor {
  std::array<std::uint8_t, 3> version = {3, 0, 2};
  std::uint64_t event_chunk_bytes = std::uint64_t{1} << 20;
  std::uint64_t definition_chunk_bytes = std::uint64_t{4} << 20;
  std::uint64_t location_count = 0;
  std::uint64_t definition_count = 0;
  std::string machine;
  std::string creator;
  std::string description;
  std::vector<std::pair<std::string, std::string>> properties;
  std::uint64_t trace_id = 0;
};

/// These bytes of a file's start tell whether it is any of an archive's files, its anchor, or a tar or zip file.
constexpr std::size_t signature_bytes = 512;
bool starts_like_a_chunk(ByteSpan bytes);
bool looks_like_anchor(ByteSpan bytes);
bool looks_packed(ByteSpan start);

/// Throws `FormatError`, `DamageError`, `UnsupportedError` or `LimitError`, naming `path`.
Anchor decode_anchor(ByteSpan bytes, const std::string& path);

Bytes encode_anchor(const Anchor& anchor);

}  // namespace otfmill::format
