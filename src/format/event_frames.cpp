#include "format/event_frames.hpp"

#include <array>

#include "format/record_types.hpp"

namespace otfmill::format {
namespace {

constexpr auto enter_code = static_cast<std::uint8_t>(EventKind::enter);
constexpr auto leave_code = static_cast<std::uint8_t>(EventKind::leave);
static_assert(leave_code == (enter_code | 1));

/// The arrays being filled, held by value so that they stay in registers.
struct FrameCursor {
  std::uint64_t* ticks;
  std::uint8_t* codes;
  std::uint32_t* operands;
  std::uint32_t* next_other;
  std::size_t count;
  std::size_t offset;
  std::uint64_t now;

  void add(std::uint8_t code, std::uint32_t operand) {
    ticks[count] = now;
    operands[count] = operand;
    codes[count++] = code;
  }

  void add_other(std::uint8_t code, std::size_t body) {
    *next_other++ = static_cast<std::uint32_t>(count);
    add(code, static_cast<std::uint32_t>(body));
  }
};

/// By code, the first size or length that the fast path does not take. It is 0 where the code is no event's.
constexpr std::array<std::uint8_t, 256> size_limits = [] {
  std::array<std::uint8_t, 256> limits{};
  for (std::size_t code = leave_code + 1; code < limits.size(); ++code)
    limits[code] = has_no_length(static_cast<EventKind>(code)) ? max_packed_bytes : escape;
  return limits;
}();

/// The fast path, for little-endian chunks: short events that lie well inside the bytes. It stops before anything
/// else. Enter and Leave share a branch, because their order cannot be predicted. It is not inlined, which leaves it
/// all the registers.
[[gnu::noinline]] void frame_common_events(ByteSpan bytes, FrameCursor& shared,
                                           Buffer<EventFrames::AttributeList>& attribute_lists) {
  constexpr std::size_t prefetch_distance = 2048;
  constexpr std::size_t longest = timestamp_bytes + 2 * (2 + UINT8_MAX);
  if (bytes.size() < longest) return;
  FrameCursor cursor = shared;
  const unsigned char* const first = bytes.data();
  const unsigned char* const last = first + bytes.size() - longest;
  const unsigned char* event = first + cursor.offset;
  EventFrames::AttributeList* next_list = attribute_lists.room((bytes.size() - cursor.offset) / 4);
  const auto add = [&](const unsigned char* record) __attribute__((always_inline)) {
    const std::uint8_t code = record[0];
    const std::size_t size = record[1];
    if ((code | 1) == leave_code && size <= 4) [[likely]] {
      cursor.add(code, load<std::uint32_t>(record + 2) & static_cast<std::uint32_t>(low_bytes[size]));
    } else if (size < size_limits[code]) {
      cursor.add_other(code, static_cast<std::size_t>(record + 1 - first));
    } else {
      return false;
    }
    event = record + 2 + size;
    return true;
  };
  while (event <= last) {
    // The hardware does not look ahead across pages.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the bytes, which a prefetch allows.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(event) + prefetch_distance));
    if (event[0] == code::timestamp) [[likely]] {
      cursor.now = load<std::uint64_t>(event + 1);
      event += timestamp_bytes;
    }
    if (add(event)) [[likely]]
      continue;
    const unsigned char* const list = event;
    if (list[0] != code::attribute_list || list[1] == escape || !add(list + 2 + list[1])) break;
    *next_list++ = {static_cast<std::uint32_t>(cursor.count - 1), static_cast<std::uint32_t>(list + 1 - first)};
  }
  attribute_lists.end_at(next_list);
  cursor.offset = static_cast<std::size_t>(event - first);
  shared = cursor;
}

/// The plain path: one event of any kind. Returns false at an end mark.
bool frame_any_event(ByteReader reader, FrameCursor& cursor, bool& timed, EventFrames& frames) {
  const std::size_t start = reader.offset();
  std::size_t attribute_list = 0;
  std::uint8_t code = reader.byte();
  for (; code == code::timestamp || code == code::attribute_list; code = reader.byte()) {
    if (code == code::timestamp) {
      cursor.now = reader.fixed(8);
      timed = true;
    } else {
      attribute_list = reader.offset();
      reader.record();
    }
  }
  if (code < code::first_record) {
    cursor.offset = reader.offset() - 1;
    return false;
  }
  if (!timed) throw Malformed(start, "a chunk does not start with a timestamp", false);

  const std::size_t body = reader.offset();
  if (code == enter_code || code == leave_code) {
    cursor.add(code, reader.packed32());
  } else {
    if (has_no_length(EventKind{code}))
      reader.packed64();
    else
      reader.record();
    cursor.add_other(code, body);
  }
  if (attribute_list != 0)
    frames.attribute_lists.push_back(
        {static_cast<std::uint32_t>(cursor.count - 1), static_cast<std::uint32_t>(attribute_list)});
  cursor.offset = reader.offset();
  return true;
}

}  // namespace

void EventFrames::truncate(std::size_t size) {
  ticks.resize(size);
  codes.resize(size);
  operands.resize(size);
  while (!others.empty() && others.back() >= size) others.resize(others.size() - 1);
  while (!attribute_lists.empty() && attribute_lists.back().event >= size)
    attribute_lists.resize(attribute_lists.size() - 1);
}

void EventFrames::clear() {
  others.clear();
  attribute_lists.clear();
  truncate(0);
}

std::optional<Malformed> frame_events(ByteSpan bytes, bool big_endian, FramingPosition& position, EventFrames& frames) {
  frames.clear();
  const std::size_t most = bytes.size() / 2;  // No event is shorter than two bytes.
  FrameCursor cursor{
      frames.ticks.room(most), frames.codes.room(most),   frames.operands.room(most), frames.others.room(most), 0,
      position.offset,         position.ticks.value_or(0)};
  bool timed = position.ticks.has_value();
  std::optional<Malformed> failure;
  try {
    while (frame_any_event(ByteReader(bytes, cursor.offset, big_endian), cursor, timed, frames)) {
      if (!big_endian) frame_common_events(bytes, cursor, frames.attribute_lists);
    }
  } catch (const Malformed& malformed) {
    failure = malformed;
  }
  frames.others.end_at(cursor.next_other);
  frames.truncate(cursor.count);
  position = {cursor.offset, timed ? std::optional(cursor.now) : std::nullopt};
  return failure;
}

}  // namespace otfmill::format
