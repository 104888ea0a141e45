#pragma once

// Sensors and counters over time, thinned for a page.

#include <cstdint>
#include <string>
#include <vector>

#include "view/survey.hpp"

namespace otfmill::view {

struct Curve {
  std::string label;
  /// Each value is a mean since the time before.
  std::vector<std::int64_t> times;
  std::vector<double> values;
};

/// The curves of one metric member.
struct Chart {
  std::uint32_t member = 0;
  std::string name;
  std::string unit;
  /// Whether the samples are sums, and the values say how fast those grow in a second.
  bool is_rate = false;
  /// Whether a value holds all the way from the time before.
  bool has_steps = false;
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

/// Adds a consumer that fills `charts` in the next pass, for the scanner's window and locations.
void read_charts(scan::Scanner& scanner, const Survey& found, Charts& charts);

}  // namespace otfmill::view
