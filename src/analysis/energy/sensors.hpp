#pragma once

// The sensors that a trace's energy is taken from.

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "analysis/energy/sensor_coverage.hpp"
#include "otfmill/energy.hpp"
#include "scan/scanner.hpp"

namespace otfmill::analysis {

struct Sensor {
  const trace::Location* recorder;
  std::uint32_t member;  ///< In `MetricMembers`.
  SensorType type;
  EnergyCurve curve;
  /// Whose calls share its energy, selected or not.
  Threads threads;
  bool covers_two_dies = false;

  [[nodiscard]] const std::string& host(const trace::Locations& locations) const {
    return locations.host_name(threads.empty() ? *recorder : *threads[0]);
  }
};

struct Sensors {
  /// By host and name. Each has all its samples, whatever the window.
  std::vector<Sensor> used;
  /// The number of those that overlap a used one, or never count anything.
  std::size_t left_out = 0;
  /// Whether some were asked for that measure the same thing.
  bool overlap = false;
};

/// The declared type, unless the readings refute it.
SensorType type_by_readings(SensorType declared, std::string_view name, const std::vector<Reading>& readings);

/// Adds a consumer that reads the sensors of the selected threads, wherever they were recorded. After the pass, the
/// function chooses among them. Throws `SelectionError` or `UsageError`.
std::function<Sensors()> read_sensors(scan::Scanner& scanner, const EnergyOptions& options);

}  // namespace otfmill::analysis
