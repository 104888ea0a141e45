#pragma once

// The sensors that a trace's energy is taken from.

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "analysis/energy/sensor_coverage.hpp"
#include "otfmill/energy.hpp"
#include "scan/plan.hpp"

namespace otfmill::analysis {

struct Sensor {
  const trace::Location* recorder;
  std::uint32_t member;  ///< In `MetricMembers`.
  SensorType type;
  EnergyCurve curve;
  /// Whose calls share its energy, selected or not.
  Threads threads;
  bool covers_two_dies = false;

  [[nodiscard]] const std::string& host() const { return (threads.empty() ? recorder : threads[0])->host; }
};

struct Sensors {
  /// By host and name. Each has all its samples, whatever the window.
  std::vector<Sensor> used;
  /// The number of those that overlap a used one, or never count anything.
  std::size_t left_out = 0;
  /// Whether some were asked for that measure the same thing.
  bool overlap = false;
  /// The files that were read: those of every thread that a sensor may cover.
  std::vector<scan::EventFile> files;
  trace::Findings findings;
};

/// Reads the sensors of the selected threads, wherever they were recorded. `filter` is that of `read`'s selection.
Sensors read_sensors(const trace::Archive& archive, const trace::Filter& filter, const EnergyOptions& options,
                     const ReadOptions& read);

}  // namespace otfmill::analysis
