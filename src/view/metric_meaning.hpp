#pragma once

#include <cstdint>
#include <string>

#include "trace/archive.hpp"

namespace otfmill::view {

/// How to read the samples of a metric member.
struct MetricMeaning {
  enum class Kind : std::uint8_t {
    level,     ///< A value at that time.
    total,     ///< The sum so far.
    increase,  ///< What was added since the sample before.
  };

  Kind kind = Kind::level;
  /// A sample times this is in `unit`.
  double scale = 1;
  /// Empty for a plain count.
  std::string unit;
  /// Whether it is a sensor of energy or power.
  bool is_sensor = false;
};

/// What the energy analysis knows of the member or, failing that, what the trace declares.
MetricMeaning meaning_of(const trace::Archive& archive, std::uint32_t member);

}  // namespace otfmill::view
