// Four fields go together, as one vector. Such a group is stored as its first values, its least steps, each field's
// width, and then the steps above the least.
#include "scan/packing.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "format/vectorised.hpp"

namespace otfmill::scan {
namespace {

constexpr std::size_t group_bytes = 16;
constexpr std::size_t field_bytes = 4;
constexpr std::size_t group_fields = group_bytes / field_bytes;
using Fields [[gnu::vector_size(group_bytes)]] = std::uint32_t;
using Steps [[gnu::vector_size(group_bytes)]] = std::int32_t;
using FieldBytes [[gnu::vector_size(group_bytes)]] = unsigned char;

struct GroupHead {
  Fields first;
  Fields least;
  std::array<std::uint8_t, group_fields> widths;
};
constexpr std::size_t head_bytes = 2 * group_bytes + group_fields;

[[gnu::always_inline]] inline Fields load_fields(const unsigned char* from) {
  Fields fields;
  std::memcpy(&fields, from, group_bytes);
  return fields;
}

[[gnu::always_inline]] inline void store_fields(unsigned char* to, Fields fields) {
  std::memcpy(to, &fields, group_bytes);
}

/// Byte `i` of the result is byte `places[i]` of the fields.
[[gnu::always_inline]] inline Fields pick_bytes(Fields fields, FieldBytes places) {
#ifdef __clang__
  return std::bit_cast<Fields>(__builtin_shufflevector(std::bit_cast<FieldBytes>(fields), places));
#else
  return std::bit_cast<Fields>(__builtin_shuffle(std::bit_cast<FieldBytes>(fields), places));
#endif
}

/// Calls `visit(place in the group, place among the stored bytes)` for each byte that is stored, and counts them.
template <class Visit>
std::size_t each_stored_byte(const GroupHead& head, Visit visit) {
  std::size_t stored = 0;
  for (std::size_t field = 0; field < group_fields; ++field) {
    for (std::size_t byte = 0; byte < head.widths[field]; ++byte) visit(field * field_bytes + byte, stored++);
  }
  return stored;
}

/// Only the first `fields` of the group belong to the record.
OTFMILL_VECTORISED unsigned char* pack_group(const unsigned char* first, std::size_t count, std::size_t size,
                                             std::size_t fields, unsigned char* __restrict to) {
  const unsigned char* const last = first + (count - 1) * size;
  GroupHead head{load_fields(first), {}, {}};
  Steps high = Steps{} + INT32_MIN;
  Steps low = Steps{} + INT32_MAX;
  Fields before = head.first;
#pragma GCC unroll 4
  for (const unsigned char* record = first; record < last; record += size) {
    const Fields now = load_fields(record + size);
    const auto step = std::bit_cast<Steps>(now - before);
    low = step < low ? step : low;
    high = step > high ? step : high;
    before = now;
  }
  const auto least = std::bit_cast<Fields>(low);
  const Fields spread = std::bit_cast<Fields>(high) - least;
  head.least = least;
  for (std::size_t field = 0; field < std::min(fields, group_fields); ++field)
    head.widths[field] = static_cast<std::uint8_t>((std::bit_width(spread[field]) + 7) / 8);
  std::memcpy(to, &head, head_bytes);
  to += head_bytes;

  FieldBytes found{};
  const std::size_t width =
      each_stored_byte(head, [&](std::size_t place, std::size_t stored) { found[stored] = place; });
  const FieldBytes places = found;
  before = head.first;
#pragma GCC unroll 4
  for (const unsigned char* record = first; width > 0 && record < last; record += size, to += width) {
    const Fields now = load_fields(record + size);
    store_fields(to, pick_bytes(now - before - least, places));
    before = now;
  }
  return to;
}

OTFMILL_VECTORISED const unsigned char* unpack_group(const unsigned char* from, std::size_t count, std::size_t size,
                                                     unsigned char* __restrict to) {
  GroupHead head{};
  std::memcpy(&head, from, head_bytes);
  from += head_bytes;
  FieldBytes found{};
  FieldBytes is_stored{};
  const std::size_t width = each_stored_byte(head, [&](std::size_t place, std::size_t stored) {
    found[place] = stored;
    is_stored[place] = UINT8_MAX;
  });
  const FieldBytes places = found;
  const auto mask = std::bit_cast<Fields>(is_stored);
  const Fields least = head.least;
  Fields now = head.first;
  store_fields(to, now);
#pragma GCC unroll 4
  for (std::size_t record = 1; record < count; ++record, from += width)
    store_fields(to += size, now += (pick_bytes(load_fields(from), places) & mask) + least);
  return from;
}

/// So few records stay as they are, since the heads of their groups would be about as large.
constexpr std::size_t most_unpacked = 3;

std::size_t groups_in(std::size_t size) { return (size + group_bytes - 1) / group_bytes; }

}  // namespace

// The last group comes first: it may reach into the next record, which the first group then overwrites.
void pack_records(const void* records, std::size_t count, std::size_t size, format::Bytes& packed) {
  packed.clear();
  if (count <= most_unpacked) return packed.append({static_cast<const unsigned char*>(records), count * size});
  unsigned char* to = packed.room(groups_in(size) * (head_bytes + count * group_bytes) + group_bytes);
  for (std::size_t group = groups_in(size); group-- > 0;) {
    const std::size_t offset = group * group_bytes;
    to =
        pack_group(static_cast<const unsigned char*>(records) + offset, count, size, (size - offset) / field_bytes, to);
  }
  // Unpacking loads whole groups.
  store_fields(to, Fields{});
  packed.end_at(to + group_bytes);
}

void unpack_records(format::ByteSpan packed, std::size_t count, std::size_t size, void* records) {
  if (count <= most_unpacked) return static_cast<void>(std::memcpy(records, packed.data(), count * size));
  const unsigned char* from = packed.data();
  for (std::size_t group = groups_in(size); group-- > 0;)
    from = unpack_group(from, count, size, static_cast<unsigned char*>(records) + group * group_bytes);
}

}  // namespace otfmill::scan
