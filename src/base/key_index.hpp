#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <vector>

namespace otfmill::base {

/// Numbers pairs of integers from 0, in the order in which they first come. Unlike `std::unordered_map` it allocates
/// nothing for each entry, which matters where it is asked once for every call.
class KeyIndex {
 public:
  struct Key {
    std::uint32_t first;
    std::uint32_t second;

    bool operator==(const Key&) const = default;
  };

  /// The key's number: `size()` if it is new.
  [[gnu::always_inline]] std::uint32_t number_of(Key key) {
    const std::uint32_t known = slots_.empty() ? vacant : number_of_known(key);
    return known != vacant ? known : add(key);
  }

  [[nodiscard]] std::uint32_t number_of_known(Key key) const { return slots_[place_of(key)].number; }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  Key operator[](std::size_t number) const { return keys_[number]; }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

  /// Takes time in proportion to the keys, not to the memory, which it keeps.
  void clear() {
    for (; !keys_.empty(); keys_.pop_back()) slots_[place_of(keys_.back())].number = vacant;
  }

  static auto fields(auto& it) { return std::tie(it.keys_, it.slots_); }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  /// It repeats its key, so that a search misses the cache only once.
  struct Slot {
    Key key;
    std::uint32_t number;
  };

  [[nodiscard]] std::size_t place_of(Key key) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::size_t place = (std::bit_cast<std::uint64_t>(key) * golden_ratio) >> (64 - std::countr_zero(slots_.size()));
    while (slots_[place].number != vacant && slots_[place].key != key) place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  [[gnu::noinline]] std::uint32_t add(Key key) {
    if (2 * keys_.size() >= slots_.size()) grow();
    const auto number = static_cast<std::uint32_t>(keys_.size());
    slots_[place_of(key)] = {key, number};
    keys_.push_back(key);
    return number;
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(16, 2 * slots_.size()), {{}, vacant});
    for (std::uint32_t number = 0; number < keys_.size(); ++number)
      slots_[place_of(keys_[number])] = {keys_[number], number};
  }

  std::vector<Key> keys_;
  std::vector<Slot> slots_;
};

}  // namespace otfmill::base
