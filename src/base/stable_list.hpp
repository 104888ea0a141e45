#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <utility>

namespace otfmill::base {

/// A list whose elements never move, so that threads read it without a lock while one at a time appends.
template <class T>
class StableList {
 public:
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

  const T& operator[](std::size_t index) const {
    const auto [segment, offset] = place_of(index);
    return segments_[segment][offset];
  }

  const T& push_back(T element) {
    const std::size_t index = size();
    const auto [segment, offset] = place_of(index);
    if (offset == 0) segments_[segment] = std::make_unique<T[]>(first_segment << segment);
    segments_[segment][offset] = std::move(element);
    size_.store(index + 1, std::memory_order_release);
    return segments_[segment][offset];
  }

 private:
  static constexpr std::size_t first_segment = 16;

  /// Each segment is twice as long as the one before.
  static std::pair<std::size_t, std::size_t> place_of(std::size_t index) {
    const std::size_t segment = std::bit_width(index / first_segment + 1) - 1;
    return {segment, index + first_segment - (first_segment << segment)};
  }

  std::array<std::unique_ptr<T[]>, 32> segments_;
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace otfmill::base
