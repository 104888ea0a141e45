#pragma once

#include <cstdint>

#include "format/encode.hpp"
#include "record/live/tail.hpp"

namespace otfmill::record {

/// A value for one of the `fixed_attributes`. Its type is known when compiling, which makes storing it cheap.
template <AttributeId id>
struct Attribute {
  std::uint64_t bits;

  unsigned char* store(unsigned char* to) const {
    constexpr ValueType type = fixed_attributes[id.value].type;
    to = format::store_packed(to, id.value, UINT32_MAX);
    return format::store_number(format::store(to, type), format::wire_of(type), bits);
  }
};

/// One thread's events, encoded as OTF2 straight into its tail file. Only that thread may use it.
class EventStream {
 public:
  /// A place between two events.
  struct Mark {
    std::uint64_t position = 0;
    std::uint64_t events = 0;
    std::uint64_t ticks = 0;
  };

  explicit EventStream(const Tail& tail);

  template <class Event, class... Attributes>
  [[gnu::always_inline]] void write(std::uint64_t ticks, const Event& event, Attributes... attributes) {
    unsigned char* to = stamp(ticks);
    if constexpr (sizeof...(attributes) > 0) {
      unsigned char* const list = to;
      to = format::store_packed(list + 2, sizeof...(attributes), UINT32_MAX);
      ((to = attributes.store(to)), ...);
      list[0] = format::code::attribute_list;
      list[1] = static_cast<std::uint8_t>(to - list - 2);
    }
    commit(format::store_event(to, event));
  }

  void write_sample(std::uint64_t ticks, MetricId metric, double value);
  /// The first event, which alone may be long.
  void write_program_begin(std::uint64_t ticks, const event::ProgramBegin& begin);

  [[nodiscard]] const Tail& tail() const { return tail_; }
  [[nodiscard]] std::uint64_t count() const { return events_; }

  /// The next event is sure to lie in the same chunk as the mark.
  Mark mark() {
    make_room();
    return {position(), events_, ticks_};
  }

  /// Takes back the events after `mark`, unless they have been flushed.
  bool rewind(const Mark& mark);

 private:
  [[nodiscard]] std::uint64_t position() const { return reinterpret_cast<std::uintptr_t>(cursor_) + position_bias_; }

  void make_room() {
    if (cursor_ > limit_) [[unlikely]]
      flush();
  }

  /// Time never goes back: an earlier event gets the time of the one before it.
  unsigned char* stamp(std::uint64_t ticks) {
    make_room();
    if (ticks <= ticks_) return cursor_;
    ticks_ = ticks;
    return format::store_timestamp(cursor_, ticks);
  }

  /// The event is whole before the header says so, wherever the process is killed.
  void move_to(unsigned char* end) {
    cursor_ = end;
    __atomic_store_n(&tail_.header->end, position(), __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }

  void commit(unsigned char* end) {
    ++events_;
    move_to(end);
  }

  void begin_chunk();
  void flush();

  unsigned char* cursor_ = nullptr;
  unsigned char* limit_;
  std::uint64_t ticks_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t position_bias_ = 0;
  Tail tail_;
  std::uint64_t flushed_bytes_ = 0;
  std::uint64_t flushed_events_ = 0;
};

}  // namespace otfmill::record
