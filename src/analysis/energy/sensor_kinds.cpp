#include "analysis/energy/sensor_kinds.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

constexpr std::array<std::string_view, 6> sensor_kind_names{"counter", "interval",   "interval_next",
                                                            "power",   "power_last", "power_next"};

struct KnownSensor {
  const char* glob;  ///< For the name in lower case. Score-P's plug-ins put a prefix before it.
  std::string_view family;
  bool power;
  double scale;
  Part part;
  std::string_view before_number;
};

// docs/energy.md lists these.
constexpr KnownSensor known_sensors[] = {
    {"*rocm_smi:::energy_count*", "rocm_smi", false, 1e-6, Part::gpu, "device="},
    {"*rocm_smi:::current_socket_power*", "rocm_smi", true, 1e-6, Part::gpu, "device="},
    {"*rocm_smi:::power_average*", "rocm_smi", true, 1e-6, Part::gpu, "device="},
    {"*nvml:::*:total_energy_consumption", "NVML", false, 1e-3, Part::gpu, ":device_"},
    {"*nvml:::*:power", "NVML", true, 1e-3, Part::gpu, ":device_"},
    {"*craypm:accel*_energy", "Cray PM", false, 1, Part::gpu, ":accel"},
    {"*craypm:accel*_power", "Cray PM", true, 1, Part::gpu, ":accel"},
    {"*craypm:cpu*_energy", "Cray PM", false, 1, Part::cpu, ":cpu"},
    {"*craypm:cpu*_power", "Cray PM", true, 1, Part::cpu, ":cpu"},
    {"*craypm:memory_energy", "Cray PM", false, 1, Part::memory, ""},
    {"*craypm:memory_power", "Cray PM", true, 1, Part::memory, ""},
    {"*craypm:energy", "Cray PM", false, 1, Part::node, ""},
    {"*craypm:power", "Cray PM", true, 1, Part::node, ""},
    {"*rapl:::package_energy:*", "RAPL", false, 1e-9, Part::cpu, "energy:package"},
    {"*rapl:::pp0_energy:*", "RAPL", false, 1e-9, Part::cores, "energy:package"},
    {"*rapl:::dram_energy:*", "RAPL", false, 1e-9, Part::memory, "energy:package"},
    {"*rapl:::psys_energy:*", "RAPL", false, 1e-9, Part::node, ""},
    {"*powercap:::energy_uj:zone[0-9]", powercap_family, false, 1e-6, Part::cpu, ":zone"},
    {"*powercap:::energy_uj:zone*_subzone*", powercap_family, false, 1e-6, Part::unknown, ""},
    {"*hwmon*:power*_input", "hwmon", true, 1e-6, Part::unknown, ""},
};

/// `max_energy_range_uj`, which is 2^32 of the processor's own units.
constexpr double powercap_ranges[] = {65'532'610'987, 65'712'999'613, 262'143'328'850, 262'143'999'938};

constexpr std::pair<std::string_view, Part> part_words[] = {
    {"gpu", Part::gpu},     {"accel", Part::gpu},     {"core", Part::cores}, {"cores", Part::cores},
    {"dram", Part::memory}, {"memory", Part::memory}, {"cpu", Part::cpu},    {"package", Part::cpu},
    {"pckg", Part::cpu},    {"pkg", Part::cpu},       {"node", Part::node},  {"blade", Part::node},
};

/// The number with which the text starts, after at most one separator.
std::optional<std::uint32_t> leading_number(std::string_view text) {
  if (!text.empty() && (text[0] < '0' || text[0] > '9')) text.remove_prefix(1);
  std::uint32_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

void guess_part(const std::string& name, SensorType& type) {
  const auto is_letter_at = [&](std::size_t place) {
    return place < name.size() && name[place] >= 'a' && name[place] <= 'z';
  };
  for (const auto& [word, part] : part_words) {
    for (std::size_t place = name.find(word); place != std::string::npos; place = name.find(word, place + 1)) {
      if (is_letter_at(place - 1) || is_letter_at(place + word.size())) continue;
      type.part = part;
      type.number = leading_number(std::string_view(name).substr(place + word.size()));
      return;
    }
  }
}

SensorKind kind_by_mode(MetricMode mode, bool power) {
  switch (mode) {
    case MetricMode::accumulated_last:
    case MetricMode::absolute_last:
    case MetricMode::relative_last: return power ? SensorKind::power_last : SensorKind::interval;
    case MetricMode::accumulated_next:
    case MetricMode::absolute_next:
    case MetricMode::relative_next: return power ? SensorKind::power_next : SensorKind::interval_next;
    default: return power ? SensorKind::power : SensorKind::counter;
  }
}

std::optional<SensorType> type_by_unit(std::string_view unit, MetricMode mode) {
  struct Unit {
    std::string_view name;
    bool power;
    double scale;
  };
  constexpr Unit units[] = {{"j", false, 1},     {"joule", false, 1}, {"joules", false, 1}, {"ws", false, 1},
                            {"wh", false, 3600}, {"w", true, 1},      {"watt", true, 1},    {"watts", true, 1}};
  constexpr std::pair<std::string_view, double> prefixes[] = {
      {"", 1},          {"M", 1e6},  {"k", 1e3},    {"m", 1e-3},     {"u", 1e-6},     {"\u00b5", 1e-6},
      {"\u03bc", 1e-6}, {"n", 1e-9}, {"kilo", 1e3}, {"milli", 1e-3}, {"micro", 1e-6}, {"nano", 1e-9}};
  for (const auto& [prefix, factor] : prefixes) {
    if (!unit.starts_with(prefix)) continue;
    const std::string rest = base::lower_case(unit.substr(prefix.size()));
    for (const Unit& known : units) {
      if (rest == known.name) return SensorType{kind_by_mode(mode, known.power), factor * known.scale};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<SensorType> sensor_type(const trace::Archive& archive, std::uint32_t member) {
  const auto declared = archive.definitions().find<definition::MetricMember>(archive.members()[member].id);
  if (!declared) return std::nullopt;
  const std::string name = base::lower_case(archive.members().name(member));
  for (const KnownSensor& known : known_sensors) {
    if (::fnmatch(known.glob, name.c_str(), 0) != 0) continue;
    // Plug-ins that do not care declare "accumulated since the start". Any other mode is believed.
    SensorType type{kind_by_mode(declared->metric_mode, known.power), known.scale};
    type.part = known.part;
    type.family = known.family;
    if (known.family == powercap_family) type.usual_wraps = powercap_ranges;
    const std::size_t place = name.rfind(known.before_number);
    if (place != std::string::npos)
      type.number = leading_number(std::string_view(name).substr(place + known.before_number.size()));
    return type;
  }
  auto type = type_by_unit(archive.definitions().text(declared->unit), declared->metric_mode);
  if (!type) return std::nullopt;
  type->scale *= std::pow(declared->base == Base::binary ? 2 : 10, static_cast<double>(declared->exponent));
  guess_part(name, *type);
  return std::isnormal(type->scale) ? type : std::nullopt;
}

bool is_power(SensorKind kind) { return kind >= SensorKind::power; }

std::string_view name_of(SensorKind kind) { return sensor_kind_names.at(static_cast<std::size_t>(kind)); }

std::string_view name_of(Part part) {
  constexpr std::array<std::string_view, 6> names{"unknown", "node", "cpu", "cores", "memory", "gpu"};
  return names.at(static_cast<std::size_t>(part));
}

SensorKind sensor_kind_named(std::string_view name) {
  const auto* found = std::find(sensor_kind_names.begin(), sensor_kind_names.end(), base::lower_case(name));
  if (found != sensor_kind_names.end()) return static_cast<SensorKind>(found - sensor_kind_names.begin());
  std::string kinds;
  for (const std::string_view kind : sensor_kind_names) kinds += fmt::format("{}{}", kinds.empty() ? "" : ", ", kind);
  throw UsageError(fmt::format("'{}' is no kind of sensor; the kinds are {}", name, kinds));
}

}  // namespace otfmill::analysis
