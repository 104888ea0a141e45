#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace otfmill::base {

/// A small cache in front of a look-up that every event would otherwise make. Not thread-safe.
template <class Result>
class Memo {
 public:
  // An unused slot holds a key that belongs in another.
  Memo() { slots_[slot_of(0)].key = 1; }

  /// The result of `look_up()`, which is called only if the key is new or was pushed out.
  template <class LookUp>
  [[gnu::always_inline]] const Result& get(std::uint64_t key, LookUp look_up) {
    Slot& slot = slots_[slot_of(key)];
    if (slot.key != key) [[unlikely]]
      slot = {key, look_up()};
    return slot.result;
  }

 private:
  static constexpr int slot_bits = 8;
  static constexpr std::size_t slot_of(std::uint64_t key) { return key * 0x9e37'79b9'7f4a'7c15U >> (64 - slot_bits); }

  struct Slot {
    std::uint64_t key = 0;
    Result result{};
  };
  std::array<Slot, std::size_t{1} << slot_bits> slots_{};
};

}  // namespace otfmill::base
