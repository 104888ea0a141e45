#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace otfmill::base {

/// A hash map for entries that come and go with every message: it allocates nothing for each. A change invalidates
/// all references.
template <class Value>
class FlatMap {
 public:
  Value* find(std::uint64_t key) {
    Slot& slot = slots_[place_of(key)];
    return slot.is_used ? &slot.value : nullptr;
  }

  /// The key's value, which is `initial` if the key is new.
  Value& find_or_add(std::uint64_t key, const Value& initial) {
    if (4 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[place_of(key)];
    if (!slot.is_used) {
      slot.key = key;
      slot.value = initial;
      slot.is_used = true;
      ++size_;
    }
    return slot.value;
  }

  /// The key must be there. Later entries move up, so that no search ends at the gap.
  void erase(std::uint64_t key) {
    std::size_t gap = place_of(key);
    for (std::size_t place = wrapped(gap + 1); slots_[place].is_used; place = wrapped(place + 1)) {
      if (wrapped(place - home_of(slots_[place].key)) >= wrapped(place - gap))
        slots_[std::exchange(gap, place)] = slots_[place];
    }
    slots_[gap].is_used = false;
    --size_;
  }

  template <class Visit>
  void each_value(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.is_used) visit(slot.value);
    }
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Value value{};
    bool is_used = false;
  };

  [[nodiscard]] std::size_t wrapped(std::size_t place) const { return place & last_; }
  [[nodiscard]] std::size_t home_of(std::uint64_t key) const { return key * 0x9e37'79b9'7f4a'7c15U >> shift_; }

  [[nodiscard]] std::size_t place_of(std::uint64_t key) const {
    std::size_t place = home_of(key);
    while (slots_[place].is_used && slots_[place].key != key) place = wrapped(place + 1);
    return place;
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    last_ = slots_.size() - 1;
    shift_ = std::countl_zero(last_);
    for (const Slot& slot : old) {
      if (slot.is_used) slots_[place_of(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t last_ = slots_.size() - 1;
  int shift_ = std::countl_zero(last_);
  std::size_t size_ = 0;
};

}  // namespace otfmill::base
