#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string_view>

#include "format/buffer.hpp"
#include "format/wire.hpp"

namespace otfmill::format {

/// Bytes that cannot be what they claim. Whoever knows the file turns this into a report of damage.
class Malformed : public std::exception {
 public:
  Malformed(std::size_t offset, const char* cause, bool cut_short)
      : offset(offset), cut_short(cut_short), cause_(cause) {}
  [[nodiscard]] const char* what() const noexcept override { return cause_; }

  std::size_t offset;
  bool cut_short;  ///< More bytes might have completed the record.

 private:
  const char* cause_;
};

/// Reads OTF2's numbers from a span of bytes, in either byte order. Every read is bounds-checked.
class ByteReader {
 public:
  ByteReader(ByteSpan bytes, std::size_t offset, bool big_endian)
      : bytes_(bytes), offset_(offset), end_(bytes.size()), big_endian_(big_endian) {}

  /// The same bytes from an offset that lies within them.
  [[nodiscard]] ByteReader at(std::size_t offset) const { return {bytes_, offset, big_endian_}; }

  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] std::size_t remaining() const { return end_ - offset_; }

  [[nodiscard]] std::uint8_t peek() const {
    need(1);
    return bytes_[offset_];
  }

  [[gnu::always_inline]] std::uint8_t byte() {
    need(1);
    return bytes_[offset_++];
  }

  /// A number of up to eight bytes.
  [[gnu::always_inline]] std::uint64_t fixed(std::size_t size) {
    need(size);
    const unsigned char* const from = bytes_.data() + offset_;
    std::uint64_t bits = 0;
    if (!big_endian_ && offset_ + sizeof bits <= bytes_.size()) [[likely]] {
      bits = load<std::uint64_t>(from) & low_bytes[size];
    } else {
      for (std::size_t i = 0; i < size; ++i) bits = bits << 8 | from[big_endian_ ? i : size - 1 - i];
    }
    offset_ += size;
    return bits;
  }

  [[gnu::always_inline]] std::uint32_t packed32() { return static_cast<std::uint32_t>(packed(4)); }
  [[gnu::always_inline]] std::uint64_t packed64() { return packed(8); }

  /// A number in one of the first six wire forms.
  [[gnu::always_inline]] std::uint64_t number(Wire wire) {
    switch (wire) {
      case Wire::byte: return byte();
      case Wire::fixed16: return fixed(2);
      case Wire::fixed32: return fixed(4);
      case Wire::fixed64: return fixed(8);
      case Wire::packed32: return packed32();
      default: return packed64();
    }
  }

  std::string_view text() {
    const std::string_view rest(reinterpret_cast<const char*>(bytes_.data()) + offset_, remaining());
    const std::size_t length = rest.find('\0');
    if (length == std::string_view::npos) run_out();
    offset_ += length + 1;
    return rest.substr(0, length);
  }

  /// Reads a record's length and steps over the record. The result reads that record alone.
  [[gnu::always_inline]] ByteReader record() {
    const std::uint8_t short_length = byte();
    const std::uint64_t length = short_length == escape ? fixed(8) : short_length;
    need(length);
    ByteReader body = *this;
    offset_ += length;
    body.end_ = offset_;
    body.in_record_ = true;
    return body;
  }

  [[noreturn, gnu::always_inline]] void fail(const char* cause) const { raise(offset_, cause, false); }

 private:
  [[gnu::always_inline]] std::uint64_t packed(std::size_t max_size) {
    const std::uint8_t size = byte();
    if (size <= max_size) [[likely]]
      return fixed(size);
    if (size != escape) fail("a number has an impossible size");
    return UINT64_MAX;
  }

  [[gnu::always_inline]] void need(std::uint64_t size) const {
    if (size > remaining()) [[unlikely]]
      run_out();
  }

  [[noreturn, gnu::always_inline]] void run_out() const {
    raise(offset_, in_record_ ? "a record is too short for its fields" : "a record runs past the end of its chunk",
          !in_record_);
  }

  /// Static, so that a reader's address is never taken and it can live in registers.
  [[noreturn, gnu::noinline]] static void raise(std::size_t offset, const char* cause, bool cut_short) {
    throw Malformed(offset, cause, cut_short);
  }

  ByteSpan bytes_;
  std::size_t offset_;
  std::size_t end_;
  bool big_endian_;
  bool in_record_ = false;
};

}  // namespace otfmill::format
