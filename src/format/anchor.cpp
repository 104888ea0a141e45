#include "format/anchor.hpp"

#include <algorithm>
#include <string_view>

#include "format/byte_reader.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"

namespace otfmill::format {
namespace {

constexpr std::string_view anchor_magic("OTF2\0", 5);
constexpr std::uint8_t anchor_format = 3;
constexpr std::uint8_t trace_format = 2;
constexpr std::uint8_t newest_major_version = 3;
constexpr std::uint8_t posix_substrate = 1;
constexpr std::uint8_t sion_substrate = 2;
constexpr std::uint8_t no_substrate = 3;
constexpr std::uint8_t no_compression = 1;
constexpr std::uint8_t zlib_compression = 2;

std::string_view as_text(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

[[noreturn]] void refuse_other_file(ByteSpan bytes, const std::string& path) {
  if (bytes.empty()) throw FormatError(path + ": not an OTF2 anchor file: it is empty");
  if (starts_like_a_chunk(bytes) && bytes.size() >= chunk_header_bytes) {
    throw FormatError(path +
                      ": this is one of a trace's .def or .evt files; give its anchor file, which ends in .otf2");
  }
  throw FormatError(path + ": not an OTF2 anchor file");
}

std::uint64_t read_chunk_size(ByteReader& reader, const std::string& path) {
  const std::uint64_t size = reader.fixed(8);
  if (size < limits::min_chunk_bytes || size > limits::max_chunk_bytes) {
    throw LimitError(path + ": a chunk size of " + std::to_string(size) + " bytes is beyond the limit (" +
                     std::to_string(limits::min_chunk_bytes) + " to " + std::to_string(limits::max_chunk_bytes) + ")");
  }
  return size;
}

void check_storage(ByteReader& reader, const std::string& path) {
  const std::uint8_t substrate = reader.byte();
  if (substrate == sion_substrate) {
    throw UnsupportedError(path + ": the trace is stored in SIONlib containers, which are not supported");
  }
  if (substrate == no_substrate) throw UnsupportedError(path + ": the trace was recorded without any files");
  if (substrate != posix_substrate) reader.fail("unknown file substrate");
  const std::uint8_t compression = reader.byte();
  if (compression == zlib_compression) {
    throw UnsupportedError(path + ": the trace uses zlib compression, which is not supported");
  }
  if (compression != no_compression) reader.fail("unknown compression");
}

Anchor read_anchor_fields(ByteReader& reader, const std::string& path) {
  Anchor anchor;
  const std::uint8_t format = reader.byte();
  if (format == 0) reader.fail("anchor format 0 does not exist");
  const std::uint8_t records_format = reader.byte();
  for (std::uint8_t& number : anchor.version) number = reader.byte();
  if (anchor.version[0] > newest_major_version || records_format > trace_format) {
    throw UnsupportedError(path + ": OTF2 version " + std::to_string(anchor.version[0]) + "." +
                           std::to_string(anchor.version[1]) + " (trace format " + std::to_string(records_format) +
                           ") is newer than the supported 1.x to 3.x");
  }
  anchor.event_chunk_bytes = read_chunk_size(reader, path);
  anchor.definition_chunk_bytes = read_chunk_size(reader, path);
  check_storage(reader, path);
  anchor.location_count = reader.fixed(8);
  anchor.definition_count = reader.fixed(8);
  anchor.machine = reader.text();
  anchor.creator = reader.text();
  anchor.description = reader.text();
  if (format == 1) return anchor;
  for (std::uint64_t left = reader.fixed(4); left > 0; --left) {
    const std::string_view name = reader.text();
    anchor.properties.emplace_back(name, reader.text());
  }
  anchor.trace_id = reader.fixed(8);
  if (format == 2) return anchor;
  reader.fixed(8);  // The numbers of snapshots and thumbnails, which only repeat what the events say.
  if (format == anchor_format && reader.byte() != code::end_of_file) reader.fail("the end mark is missing");
  return anchor;
}

}  // namespace

bool starts_like_a_chunk(ByteSpan bytes) {
  return bytes.size() >= 2 && bytes[0] == code::chunk_header &&
         (bytes[1] == little_endian_mark || bytes[1] == big_endian_mark);
}

bool looks_like_anchor(ByteSpan bytes) {
  return starts_like_a_chunk(bytes) && as_text(bytes).substr(2).starts_with(anchor_magic);
}

bool looks_packed(ByteSpan start) {
  constexpr std::size_t tar_magic_offset = 257;
  const std::string_view bytes = as_text(start);
  // pzstd starts with a skippable frame, "P*M\x18".
  for (const std::string_view magic :
       {"\x1f\x8b", "PK\x03\x04", "BZh", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "P*M\x18", "7z\xbc\xaf"}) {
    if (bytes.starts_with(magic)) return true;
  }
  const std::string_view tar_magic = bytes.substr(std::min(tar_magic_offset, bytes.size()), 8);
  return tar_magic == std::string_view("ustar\00000", 8) || tar_magic == std::string_view("ustar  \0", 8);
}

Anchor decode_anchor(ByteSpan bytes, const std::string& path) {
  if (!looks_like_anchor(bytes)) refuse_other_file(bytes, path);
  ByteReader reader(bytes, 2 + anchor_magic.size(), bytes[1] == big_endian_mark);
  try {
    return read_anchor_fields(reader, path);
  } catch (const Malformed& malformed) {
    if (malformed.cut_short) throw DamageError(path + ": truncated at byte " + std::to_string(bytes.size()));
    throw DamageError(path + ": corrupt at byte " + std::to_string(malformed.offset) + ": " + malformed.what());
  }
}

Bytes encode_anchor(const Anchor& anchor) {
  Bytes out;
  const auto number = [&](auto value) { store(out.extend(sizeof value), value); };
  const auto text = [&](const std::string& value) {
    const std::size_t size = std::strlen(value.c_str()) + 1;
    std::memcpy(out.extend(size), value.c_str(), size);
  };
  number(std::array{code::chunk_header, little_endian_mark});
  text("OTF2");
  number(std::array{anchor_format, trace_format});
  number(anchor.version);
  number(std::array{anchor.event_chunk_bytes, anchor.definition_chunk_bytes});
  number(std::array{posix_substrate, no_compression});
  number(std::array{anchor.location_count, anchor.definition_count});
  text(anchor.machine);
  text(anchor.creator);
  text(anchor.description);
  number(static_cast<std::uint32_t>(anchor.properties.size()));
  for (const auto& [name, value] : anchor.properties) {
    text(name);
    text(value);
  }
  number(anchor.trace_id);
  number(std::uint64_t{0});  // No snapshots and no thumbnails.
  number(std::array{code::end_of_file, code::end_of_buffer, code::end_of_chunk});
  return out;
}

}  // namespace otfmill::format
