#pragma once

#include <cstdint>
#include <string>

#include "trace/archive.hpp"

namespace otfmill::view {

/// How to read the samples of a metric member.
struct MetricMeaning {
  enum class Kind : std::uint8_t {
    level,     ///< A value.
    total,     ///< The sum so far.
    increase,  ///< What was added.
  };
  /// The time that a sample tells of.
  enum class Timing : std::uint8_t { point, since_last, until_next };

  Kind kind = Kind::level;
  Timing timing = Timing::point;
  /// A sample times this is in `unit`.
  double scale = 1;
  /// Empty for a plain count.
  std::string unit;
  /// Whether it is a sensor of energy or power.
  bool is_sensor = false;
};

/// What the energy analysis knows of the member or, failing that, what the trace declares.
MetricMeaning meaning_of(const trace::Archive& archive, std::uint32_t member);

/// What a metric's samples are about, which need not be the location that recorded them.
struct MetricSubject {
  /// A location of the process that it belongs to.
  const trace::Location* location = nullptr;
  /// The thread, device, node or group. Empty for the process itself.
  std::string name;
};

MetricSubject subject_of(const trace::Archive& archive, const trace::Location& recorder, MetricId metric);

}  // namespace otfmill::view
