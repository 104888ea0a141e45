#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace otfmill::base {

/// For sums over many threads: 100,000 of them pass 2^63 nanoseconds in 26 hours.
__extension__ using Int128 = __int128;

/// For a result in which `saturated` has changed a sum.
constexpr std::string_view overflow_note =
    "Some sums are beyond the range of int64, and are given as its limit. Means are right; select fewer ranks.";

constexpr std::int64_t saturated(Int128 sum) {
  return static_cast<std::int64_t>(std::clamp<Int128>(sum, INT64_MIN, INT64_MAX));
}

}  // namespace otfmill::base
