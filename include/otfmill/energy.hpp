#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

namespace otfmill {

class Trace;

/// What a sensor's samples say.
enum class SensorKind : std::uint8_t {
  counter,        ///< The energy used so far.
  interval,       ///< The energy used since the sample before.
  interval_next,  ///< The energy used until the next sample.
  power,          ///< The power at this instant.
  power_last,     ///< The mean power since the sample before.
  power_next,     ///< The mean power until the next sample.
};

/// Chooses sensors, and overrides what otfmill would assume of them.
struct SensorOptions {
  /// The name of a metric or, failing that, a glob.
  std::string name;
  std::optional<SensorKind> kind{};
  /// Joules, or watts, for each unit of a sample.
  std::optional<double> scale{};
  /// The value at which a counter starts again from 0, in the units of its samples.
  std::optional<double> wrap{};
  /// The threads whose calls share the energy: thread or process names, globs, or location ids.
  std::vector<std::string> covers{};
};

struct EnergyOptions {
  /// If there are none, each device gets its best sensor.
  std::vector<SensorOptions> sensors{};
};

/// Where the energy went: `name`, `sensor`, `calls`, `seconds`, `joules` and more, as docs/energy.md describes.
Table energy(const Trace& trace, const EnergyOptions& options = {}, const ReadOptions& read = {});

/// The sensors that `energy` uses, with what it assumes of each and the threads that each covers.
Table energy_sensors(const Trace& trace, const EnergyOptions& options = {}, const ReadOptions& read = {});

}  // namespace otfmill
