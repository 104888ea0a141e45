#include "scan/sorting.hpp"

#include <bit>
#include <numeric>

namespace otfmill::scan {

std::span<RoughPlace> sort_roughly(std::span<const std::int64_t> keys) {
  constexpr std::size_t digits = 3;
  constexpr std::size_t digit_bits = 8;
  constexpr std::size_t fewest_worth_counting = 32;
  thread_local format::Buffer<RoughPlace> room;
  room.resize(2 * keys.size());
  std::span<RoughPlace> places(room.data(), keys.size());
  std::span<RoughPlace> spare(room.data() + keys.size(), keys.size());
  if (keys.size() < fewest_worth_counting) {
    for (std::uint32_t index = 0; index < keys.size(); ++index) places[index] = {index, 0};
    return places;
  }

  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
  for (const std::int64_t key : keys) {
    least = std::min(least, key);
    most = std::max(most, key);
  }
  const std::size_t bits = std::bit_width(static_cast<std::uint64_t>(most - least));
  const std::size_t dropped_bits = bits - std::min(bits, digits * digit_bits);
  const auto digit_of = [](RoughPlace place, std::size_t digit) {
    return static_cast<std::uint8_t>(place.rough_key >> digit * digit_bits);
  };
  std::array<std::array<std::uint32_t, 1U << digit_bits>, digits> counts{};
  for (std::uint32_t index = 0; index < keys.size(); ++index) {
    const RoughPlace place{index,
                           static_cast<std::uint32_t>(static_cast<std::uint64_t>(keys[index] - least) >> dropped_bits)};
    places[index] = place;
    for (std::size_t digit = 0; digit < digits; ++digit) ++counts[digit][digit_of(place, digit)];
  }
  for (std::size_t digit = 0; digit < digits && digit * digit_bits < bits; ++digit) {
    auto& next = counts[digit];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const RoughPlace place : places) spare[next[digit_of(place, digit)]++] = place;
    std::swap(places, spare);
  }
  return places;
}

}  // namespace otfmill::scan
