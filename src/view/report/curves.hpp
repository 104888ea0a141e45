#pragma once

// Sensors and counters over time, thinned for a page. Times count from the start of the survey's span.

#include <cstdint>
#include <string>
#include <vector>

#include "view/survey.hpp"

namespace otfmill::view {

struct Curve {
  const trace::Location* location = nullptr;
  /// Each value is a mean of the samples since the time before.
  std::vector<std::int64_t> times;
  std::vector<double> values;
};

/// The curves of one metric member.
struct Chart {
  std::string name;
  std::string unit;
  /// Whether the samples are sums, and the values say how fast those grow in a second.
  bool is_rate = false;
  bool is_sensor = false;
  /// How many series there are, of which `curves` may hold only the first.
  std::size_t series = 0;
  std::vector<Curve> curves;
};

struct Charts {
  /// Sensors of energy and power come first.
  std::vector<Chart> shown;
  std::size_t left_out = 0;
};

/// Adds a consumer that fills `charts` in the next pass.
void read_charts(scan::Scanner& scanner, const Survey& found, Charts& charts);

}  // namespace otfmill::view
