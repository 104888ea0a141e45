#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "trace/archive.hpp"

namespace otfmill::scan {

/// Tells a clock that starts at 0 from a tracer that wrote 0 for a time that it did not know. Thread-safe.
class LateStart {
 public:
  /// The run's first time other than 0, if all those lie in a tiny last part of the run. `own_ticks` are those of a
  /// piece with a 0; they mostly spare the look at the other locations.
  std::optional<Ticks> find(const trace::Archive& archive, std::span<const std::uint64_t> own_ticks);

 private:
  std::once_flag once_;
  std::optional<Ticks> found_;
};

}  // namespace otfmill::scan
