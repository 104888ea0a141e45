#pragma once

// The part of Thrift's compact protocol that Parquet's page headers and footer use.

#include <array>
#include <cstdint>
#include <string_view>

#include "output/file_format.hpp"

namespace otfmill::output::parquet {

constexpr std::size_t max_varint_bytes = 10;

inline unsigned char* store_varint(unsigned char* to, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<unsigned char>(value | 0x80);
  *to++ = static_cast<unsigned char>(value);
  return to;
}

inline std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}

/// Writes one struct. Fields come in the order of their ids, at most 15 apart.
class ThriftWriter {
 public:
  enum class Type : std::uint8_t { yes = 1, no = 2, i8 = 3, i32 = 5, i64 = 6, binary = 8, list = 9, structure = 12 };

  explicit ThriftWriter(Bytes& out) : out_(out) {}

  template <class Number>
  void i32(int id, Number value) {
    field(id, Type::i32);
    number(value);
  }
  void i64(int id, std::uint64_t value) {
    field(id, Type::i64);
    number(value);
  }
  void i8(int id, std::uint8_t value) {
    field(id, Type::i8);
    out_.push_back(value);
  }
  void boolean(int id, bool value) { field(id, value ? Type::yes : Type::no); }
  void text(int id, std::string_view value) {
    field(id, Type::binary);
    text(value);
  }

  void begin_struct(int id) {
    field(id, Type::structure);
    begin_element();
  }
  /// A struct in a list.
  void begin_element() { last_ids_[++depth_] = 0; }
  /// Ends a nested struct, or the outermost.
  void end_struct() {
    out_.push_back(0);
    --depth_;
  }
  void empty_struct(int id) {
    begin_struct(id);
    end_struct();
  }

  void begin_list(int id, Type element, std::size_t size) {
    field(id, Type::list);
    out_.push_back(static_cast<unsigned char>(std::min<std::size_t>(size, 15) << 4 | static_cast<unsigned>(element)));
    if (size >= 15) varint(size);
  }
  // Elements of a list.
  template <class Number>
  void number(Number value) {
    varint(zigzag(static_cast<std::int64_t>(value)));
  }
  void text(std::string_view value) {
    varint(value.size());
    append_text(out_, value);
  }

 private:
  void varint(std::uint64_t value) { out_.end_at(store_varint(out_.room(max_varint_bytes), value)); }
  void field(int id, Type type) {
    out_.push_back(
        static_cast<unsigned char>((id - std::exchange(last_ids_[depth_], id)) << 4 | static_cast<int>(type)));
  }

  Bytes& out_;
  std::array<int, 8> last_ids_{};
  std::size_t depth_ = 1;
};

}  // namespace otfmill::output::parquet
