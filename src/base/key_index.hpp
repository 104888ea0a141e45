#pragma once

#include <algorithm>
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

  static constexpr std::uint32_t hash_of(Key key) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (std::uint64_t{key.second} << 32 | key.first) * golden_ratio >> 32;
  }

  /// The key's number: `size()` if it is new.
  [[gnu::always_inline]] std::uint32_t number_of(Key key) { return number_of(key, hash_of(key)); }
  [[nodiscard]] std::uint32_t number_of_known(Key key) const { return slots_[place_of(key, hash_of(key))].number; }

  /// For a caller that knows a hash sooner than its key, and so can prefetch. A key must always come with the
  /// same hash.
  [[gnu::always_inline]] std::uint32_t number_of(Key key, std::uint32_t hash) {
    const std::uint32_t known = slots_.empty() ? vacant : slots_[place_of(key, hash)].number;
    return known != vacant ? known : add(key, hash);
  }
  void prefetch(std::uint32_t hash) const { __builtin_prefetch(slots_.data() + home_of(hash)); }
  [[nodiscard]] std::uint32_t hash_at(std::size_t number) const { return hashes_[number]; }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  Key operator[](std::size_t number) const { return keys_[number]; }
  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }

  /// Takes time in proportion to the keys, not to the memory, which it keeps.
  void clear() {
    for (; !keys_.empty(); keys_.pop_back(), hashes_.pop_back())
      slots_[place_of(keys_.back(), hashes_.back())].number = vacant;
  }

  static auto fields(auto& it) { return std::tie(it.keys_, it.hashes_, it.slots_, it.slot_bits_); }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  /// It repeats its key, so that a search misses the cache only once.
  struct Slot {
    Key key;
    std::uint32_t number;
  };

  [[nodiscard]] std::size_t home_of(std::uint32_t hash) const { return std::uint64_t{hash} << slot_bits_ >> 32; }

  [[nodiscard, gnu::always_inline]] std::size_t place_of(Key key, std::uint32_t hash) const {
    std::size_t place = home_of(hash);
    while (slots_[place].key != key && slots_[place].number != vacant) place = (place + 1) % (1ULL << slot_bits_);
    return place;
  }

  [[gnu::noinline]] std::uint32_t add(Key key, std::uint32_t hash) {
    if (2 * keys_.size() >= slots_.size()) grow();
    const auto number = static_cast<std::uint32_t>(keys_.size());
    slots_[place_of(key, hash)] = {key, number};
    keys_.push_back(key);
    hashes_.push_back(hash);
    return number;
  }

  void grow() {
    slot_bits_ = std::max<std::uint64_t>(4, slot_bits_ + 1);
    slots_.assign(std::size_t{1} << slot_bits_, {{}, vacant});
    for (std::uint32_t number = 0; number < keys_.size(); ++number)
      slots_[place_of(keys_[number], hashes_[number])] = {keys_[number], number};
  }

  std::vector<Key> keys_;
  std::vector<std::uint32_t> hashes_;
  std::vector<Slot> slots_;
  std::uint64_t slot_bits_ = 0;
};

}  // namespace otfmill::base
