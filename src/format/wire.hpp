#pragma once

// How OTF2 stores numbers and frames records.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace otfmill::format {

static_assert(std::endian::native == std::endian::little, "otfmill reads both byte orders, on little-endian hosts");

/// The codes below the first record kind.
namespace code {
constexpr std::uint8_t end_of_chunk = 0;
constexpr std::uint8_t end_of_buffer = 1;
constexpr std::uint8_t end_of_file = 2;
constexpr std::uint8_t chunk_header = 3;
constexpr std::uint8_t first_record = 5;
constexpr std::uint8_t timestamp = 5;
constexpr std::uint8_t attribute_list = 6;
}  // namespace code

constexpr std::uint8_t little_endian_mark = 0x42;
constexpr std::uint8_t big_endian_mark = 0x23;
/// In place of a packed number's size: all bits set. In place of a record's length: eight bytes of length follow.
constexpr std::uint8_t escape = 0xff;
constexpr std::size_t chunk_header_bytes = 18;
constexpr std::size_t timestamp_bytes = 9;
constexpr std::size_t max_packed_bytes = 9;

/// The masks for the lowest 0 to 8 bytes.
constexpr std::array<std::uint64_t, 9> low_bytes = {
    0, 0xff, 0xffff, 0xff'ffff, 0xffff'ffff, 0xff'ffff'ffff, 0xffff'ffff'ffff, 0xff'ffff'ffff'ffff, UINT64_MAX};

enum class Wire : std::uint8_t {
  none,
  byte,
  fixed16,
  fixed32,
  fixed64,
  packed32,  ///< A size, then that many bytes.
  packed64,
  text,          ///< Ended by a NUL.
  value,         ///< A type, then a number stored as that type demands.
  metric_value,  ///< A type, then a packed64.
  io_property,   ///< A key, then a value.
  id_mapping,    ///< A global id, after its local id if the table is sparse.
};

template <class T>
T load(const unsigned char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
unsigned char* store(unsigned char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

/// Needs room for `max_packed_bytes`, however small the number is.
inline unsigned char* store_packed(unsigned char* to, std::uint64_t value, std::uint64_t all_ones) {
  if (value == all_ones) return store(to, escape);
  const auto size = static_cast<std::uint8_t>((std::bit_width(value) + 7) / 8);
  store(store(to, size), value);
  return to + 1 + size;
}

/// Stores a number in one of the first six wire forms. Needs room for `max_packed_bytes`.
inline unsigned char* store_number(unsigned char* to, Wire wire, std::uint64_t bits) {
  switch (wire) {
    case Wire::byte: return store(to, static_cast<std::uint8_t>(bits));
    case Wire::fixed16: return store(to, static_cast<std::uint16_t>(bits));
    case Wire::fixed32: return store(to, static_cast<std::uint32_t>(bits));
    case Wire::fixed64: return store(to, bits);
    case Wire::packed32: return store_packed(to, bits & UINT32_MAX, UINT32_MAX);
    default: return store_packed(to, bits, UINT64_MAX);
  }
}

inline unsigned char* store_timestamp(unsigned char* to, std::uint64_t ticks) {
  return store(store(to, code::timestamp), ticks);
}

/// Events are numbered from 1. A chunk without any, as every chunk of definitions is, has first 1 and last 0.
inline unsigned char* store_chunk_header(unsigned char* to, std::uint64_t first_event, std::uint64_t last_event) {
  return store(store(store(store(to, code::chunk_header), little_endian_mark), first_event), last_event);
}

}  // namespace otfmill::format
