// Sorts records by their `order()`. Where streams interleave, no branch can predict a comparison, so this counts digits
// instead.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "format/buffer.hpp"

namespace otfmill::scan {

/// What a record's `order()` gives. Records that differ in a way that matters must differ in it, so that no result
/// depends on threads or memory.
using SortKey = std::array<std::int64_t, 3>;

struct RoughPlace {
  std::uint32_t index;
  std::uint32_t rough_key;  ///< Rises with the key, but near keys may share one.
};

/// Sorts by the keys' leading bits. The result is valid until the thread's next call.
std::span<RoughPlace> sort_roughly(std::span<const std::int64_t> keys);

/// Makes `sorted` the records of all the parts.
template <class T>
void sort_records(std::span<const std::span<const T>> parts, std::vector<T>& sorted) {
  thread_local format::Buffer<const T*> thread_records;
  thread_local format::Buffer<std::int64_t> thread_keys;
  std::size_t count = 0;
  for (const std::span<const T> part : parts) count += part.size();
  thread_records.resize(count);
  thread_keys.resize(count);
  const T** const records = thread_records.data();
  std::int64_t* const keys = thread_keys.data();
  for (std::size_t index = 0; const std::span<const T> part : parts) {
    for (const T& record : part) {
      records[index] = &record;
      keys[index++] = record.order()[0];
    }
  }

  const std::span<RoughPlace> places = sort_roughly({keys, count});
  const auto before = [&](RoughPlace a, RoughPlace b) { return records[a.index]->order() < records[b.index]->order(); };
  for (auto tie = places.begin();
       (tie = std::ranges::adjacent_find(tie, places.end(), {}, &RoughPlace::rough_key)) != places.end();) {
    const auto end = std::find_if(tie, places.end(), [&](RoughPlace one) { return one.rough_key != tie->rough_key; });
    if (!std::is_sorted(tie, end, before)) std::sort(tie, end, before);
    tie = end;
  }
  sorted.resize(count);
  std::ranges::transform(places, sorted.begin(), [&](RoughPlace place) { return *records[place.index]; });
}

}  // namespace otfmill::scan
