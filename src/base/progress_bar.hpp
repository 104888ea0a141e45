#pragma once

#include <optional>
#include <string>

#include "base/stopwatch.hpp"
#include "otfmill/options.hpp"

namespace otfmill::base {

/// A line of text that shows how far a scan is.
class ProgressBar {
 public:
  /// The first line comes only after so many seconds.
  explicit ProgressBar(double patience = 0) : next_frame_(patience) {}

  /// Nothing if it is too soon for another.
  std::optional<std::string> frame(const Progress& progress);

 private:
  Stopwatch since_start_;
  double next_frame_;
  double pass_start_ = 0;
  std::uint64_t last_bytes_ = 0;
};

}  // namespace otfmill::base
