#pragma once

// Records to bytes, always little-endian and as OTF2 3.

#include <span>

#include "format/buffer.hpp"
#include "format/record_types.hpp"

namespace otfmill::format {

/// Appends a record of any kind. Throws `LimitError` if its list is too long for OTF2.
void encode_record(const Record& record, Bytes& out);

/// Appends the attribute list that precedes an event; nothing if it is empty.
void encode_attribute_list(std::span<const AttributeValue> attributes, Bytes& out);

/// The room that `store_event` needs.
constexpr std::size_t max_event_bytes = 2 + 6 * max_packed_bytes;

/// Stores an event that holds no list. It compiles to straight-line code, for the recorder.
template <class Event>
unsigned char* store_event(unsigned char* to, const Event& event) {
  static_assert(Event::otf2_section == Section::event);
  constexpr bool with_length = !has_no_length(EventKind{Event::otf2_code});
  unsigned char* const body = to + (with_length ? 2 : 1);
  unsigned char* end = body;
  Event::each_field(event, [&]<class T>(T field) { end = store_number(end, wire_of<T>(), detail::to_bits(field)); });
  if constexpr (with_length) to[1] = static_cast<std::uint8_t>(end - body);
  to[0] = Event::otf2_code;
  return end;
}

/// The room that `store_value` needs.
constexpr std::size_t max_value_bytes = 1 + max_packed_bytes;

inline unsigned char* store_value(unsigned char* to, Value value) {
  return store_number(store(to, value.type), wire_of(value.type), value.bits);
}

}  // namespace otfmill::format
