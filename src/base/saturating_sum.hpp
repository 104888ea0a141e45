#pragma once

#include <cstdint>

namespace otfmill::base {

/// A sum of amounts that are not negative. It stops at the largest number, where a corrupt trace would overflow it.
struct SaturatingSum {
  std::int64_t value = 0;

  void add(std::int64_t amount) {
    if (amount > 0 && __builtin_add_overflow(value, amount, &value)) value = INT64_MAX;
  }
};

}  // namespace otfmill::base
