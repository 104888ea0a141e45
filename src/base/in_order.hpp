#pragma once

#include <cstddef>
#include <map>
#include <utility>

namespace otfmill::base {

/// Puts numbered items back in order. Each number from 0 up must come once. Not thread-safe: the caller holds a lock.
template <class Item>
class InOrder {
 public:
  /// Calls `take` with every item whose turn has come. An item that has to wait is moved from; any other stays with
  /// the caller, so that its memory can be used again.
  template <class Take>
  void put(std::size_t number, Item& item, Take take) {
    if (number != next_) {
      std::swap(waiting_[number], item);
      return;
    }
    take(item);
    while (auto ready = waiting_.extract(++next_)) take(ready.mapped());
  }

 private:
  std::map<std::size_t, Item> waiting_;
  std::size_t next_ = 0;
};

}  // namespace otfmill::base
