#pragma once

// What a metric measures. Declared units and modes are often false, so the common sensors are known by name.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "otfmill/energy.hpp"
#include "trace/archive.hpp"

namespace otfmill::analysis {

/// The part of a machine that a sensor measures.
enum class Part : std::uint8_t { unknown, node, cpu, cores, memory, gpu };

struct SensorType {
  SensorKind kind{};
  /// Joules, or watts, for each unit of a sample.
  double scale = 1;
  /// Where a counter starts again from 0, in the units of its samples, if that is known.
  std::optional<double> wrap{};
  Part part = Part::unknown;
  /// Which of the node's GPUs or CPUs, as the sensor's name counts them.
  std::optional<std::uint32_t> number{};
  /// Such as "rocm_smi"; empty if only the trace's declarations say what this is.
  std::string_view family{};
  /// Where counters of its family are known to start again, in rising order.
  std::span<const double> usual_wraps{};
};

/// Linux's powercap zones. Their names do not tell a package from `psys`, which contains the packages.
constexpr std::string_view powercap_family = "powercap";

/// By its name or, failing that, its declared unit and mode; nothing if the member measures no energy or power.
std::optional<SensorType> sensor_type(const trace::Archive& archive, std::uint32_t member);

bool is_power(SensorKind kind);
std::string_view name_of(SensorKind kind);
std::string_view name_of(Part part);

/// In any letter case. Throws a `UsageError` that lists the kinds.
SensorKind sensor_kind_named(std::string_view name);

}  // namespace otfmill::analysis
