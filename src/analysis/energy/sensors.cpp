#include "analysis/energy/sensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/name_matching.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

/// What is assumed of each defined metric member, after the options have had their say.
struct MemberAssumptions {
  MemberAssumptions(const trace::Archive& archive, const EnergyOptions& options) {
    std::vector<std::string> names;
    for (std::uint32_t member = 0; member < archive.members().defined().size(); ++member) {
      names.push_back(archive.members().name(member));
      types.push_back(sensor_type(archive, member));
    }
    asked_for.resize(names.size());
    kind_given.resize(names.size());
    covers.resize(names.size());
    for (const SensorOptions& sensor : options.sensors) {
      check(sensor);
      const auto marks = base::match_names({&sensor.name, 1}, names, "metric", archive.path());
      bool any = false;
      for (std::size_t member = 0; member < names.size(); ++member) {
        if (marks[member] != 0) any |= apply(sensor, member);
      }
      if (any) continue;
      throw SelectionError(
          fmt::format("{}: '{}' is no known sensor, and declares no unit of energy or power; give its kind",
                      archive.path(), sensor.name));
    }
  }

  static void check(const SensorOptions& sensor) {
    for (const auto& [value, name] : {std::pair(sensor.scale, "scale"), std::pair(sensor.wrap, "wrap")}) {
      if (value && (!std::isfinite(*value) || *value <= 0))
        throw UsageError(fmt::format("the {} of '{}' must be a number above 0", name, sensor.name));
    }
  }

  bool apply(const SensorOptions& sensor, std::size_t member) {
    if (!types[member] && !sensor.kind) return false;
    SensorType type = types[member].value_or(SensorType{});
    type.kind = sensor.kind.value_or(type.kind);
    type.scale = sensor.scale.value_or(type.scale);
    if (sensor.wrap) type.wrap = sensor.wrap;
    types[member] = type;
    if (!sensor.covers.empty()) covers[member] = &sensor;
    if (sensor.kind) kind_given[member] = true;
    asked_for[member] = true;
    return true;
  }

  std::vector<std::optional<SensorType>> types;
  std::vector<bool> asked_for;
  std::vector<bool> kind_given;
  std::vector<const SensorOptions*> covers;
};

/// What is left of a name without the words for what is measured: the same for "fan_energy" and "Fan power".
std::string subject_of(std::string_view name) {
  std::string subject = base::lower_case(name);
  for (const std::string_view word : {"energy", "power", "joules", "watts", "counter", "gauge", " ", "_", "-"}) {
    for (std::size_t place = subject.find(word); place != std::string::npos; place = subject.find(word, place)) {
      subject.erase(place, word.size());
    }
  }
  return subject;
}

/// One of Score-P's plug-ins for RAPL declares increases and records totals. Increases would fall now and then.
bool holds_totals(std::string_view name, const std::vector<Reading>& readings) {
  constexpr std::size_t enough_rises = 16;
  const std::string lower = base::lower_case(name);
  if (lower.find("rapl") == std::string::npos && !lower.starts_with("x86_energy/")) return false;
  std::size_t rises = 0;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].value < readings[i - 1].value) return false;
    rises += readings[i].value > readings[i - 1].value ? 1 : 0;
  }
  return rises >= enough_rises;
}

struct SensorCandidate {
  Series* series;
  SensorType type;
  SensorScope scope;
  std::uint32_t host;
  std::optional<std::uint32_t> device;

  /// A counter misses nothing between its samples, as a gauge does. Then the finer one is better.
  [[nodiscard]] bool is_better_than(const SensorCandidate& other) const {
    return std::pair(!is_power(type.kind), series->changes) >
           std::pair(!is_power(other.type.kind), other.series->changes);
  }

  [[nodiscard]] bool counts_anything() const {
    return series->readings.size() > 1 &&
           series->changes > (type.kind == SensorKind::counter && series->readings[0].value != 0 ? 1U : 0U);
  }

  /// Sensors of greater breadth are likely to include those of less.
  [[nodiscard]] int breadth() const {
    if (type.part == Part::unknown) return scope.kind == SensorScope::Kind::host ? 3 : 1;
    return type.part == Part::node ? 2 : 0;
  }
};

using SensorCandidates = std::vector<SensorCandidate>;

/// Keeps the best of those that have the same key.
template <class KeyOf>
void keep_best(SensorCandidates& candidates, KeyOf key_of) {
  std::map<decltype(key_of(candidates[0])), SensorCandidate> best;
  for (const SensorCandidate& candidate : candidates) {
    const auto [entry, added] = best.try_emplace(key_of(candidate), candidate);
    if (!added && candidate.is_better_than(entry->second)) entry->second = candidate;
  }
  candidates.clear();
  for (const auto& [key, candidate] : best) candidates.push_back(candidate);
}

void drop_overlapping(SensorCandidates& candidates, const trace::MetricMembers& members) {
  keep_best(candidates, [&](const SensorCandidate& candidate) {
    const Part part = candidate.type.part;
    const std::string subject = part == Part::unknown ? subject_of(members.name(candidate.series->member)) : "";
    return std::tuple(candidate.scope, part, candidate.device, subject);
  });
  std::map<std::uint32_t, int> least_breadth;
  std::set<std::pair<std::uint32_t, Part>> parts;
  std::set<std::pair<SensorScope, Part>> numbered_parts;
  for (const SensorCandidate& candidate : candidates) {
    int& least = least_breadth.try_emplace(candidate.host, candidate.breadth()).first->second;
    least = std::min(least, candidate.breadth());
    parts.emplace(candidate.host, candidate.type.part);
    if (candidate.device) numbered_parts.emplace(candidate.scope, candidate.type.part);
  }
  std::erase_if(candidates, [&](const SensorCandidate& candidate) {
    const Part part = candidate.type.part;
    const bool inside_a_cpu = part == Part::cores && parts.contains({candidate.host, Part::cpu});
    const bool sums_numbered_ones = !candidate.device && numbered_parts.contains({candidate.scope, part});
    return candidate.breadth() > least_breadth[candidate.host] || inside_a_cpu || sums_numbered_ones;
  });
}

void choose_sensors(SensorCandidates& candidates, const trace::MetricMembers& members, bool by_default,
                    Sensors& sensors) {
  // Several ranks of a host may read the same sensor.
  keep_best(candidates, [&](const SensorCandidate& candidate) {
    return std::pair(candidate.scope, members[candidate.series->member].name);
  });
  SensorCandidates apart = candidates;
  std::erase_if(apart, [](const SensorCandidate& candidate) { return !candidate.counts_anything(); });
  const std::size_t counting = apart.size();
  drop_overlapping(apart, members);
  if (by_default) {
    sensors.left_out = candidates.size() - apart.size();
    candidates = apart;
  } else {
    sensors.overlap = apart.size() < counting;
  }
  const auto order = [&](const SensorCandidate& candidate) {
    return std::tie(candidate.host, members.name(candidate.series->member), candidate.series);
  };
  std::sort(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
}

bool is_selected(const Threads& threads, const trace::Location& recorder, const trace::Filter& filter) {
  const auto selected = [&](const trace::Location* location) { return filter.locations[location->index] != 0; };
  return threads.empty() ? selected(&recorder) : std::any_of(threads.begin(), threads.end(), selected);
}

Sensors sensors_of(const scan::Scanner& scanner, const EnergyOptions& options, std::vector<Series> all_series) {
  const trace::Archive& archive = scanner.archive();
  const trace::Filter& filter = scanner.filter();
  const MemberAssumptions assumed(archive, options);
  const SensorCoverage coverage(archive, all_series, assumed.types);

  const bool by_default = options.sensors.empty();
  SensorCandidates candidates;
  for (Series& series : all_series) {
    if (!filter.members.keeps(series.member) || (!by_default && !assumed.asked_for[series.member])) continue;
    SensorType type = *assumed.types[series.member];
    if (!assumed.kind_given[series.member])
      type = type_by_readings(type, archive.members().name(series.member), series.readings);
    const SensorScope scope = coverage.scope_of(series, type);
    const std::uint32_t host = coverage.host_of(scope, series);
    candidates.push_back({&series, type, scope, host, coverage.device_of(host, type)});
  }
  Sensors sensors;
  choose_sensors(candidates, archive.members(), by_default, sensors);

  std::map<const SensorOptions*, std::vector<std::uint8_t>> marks;
  for (const SensorOptions& sensor : options.sensors) marks[&sensor] = coverage.mark(sensor.covers);
  std::vector<Series*> series_of_sensor;
  for (const auto& [series, type, scope, host, device] : candidates) {
    const SensorOptions* told = assumed.covers[series->member];
    Threads threads =
        told != nullptr ? coverage.covered(marks[told], host, type.part) : coverage.covered(scope, host, type);
    if (!is_selected(threads, *series->recorder, filter)) continue;
    const bool two_dies = told == nullptr && type.part == Part::gpu && device && coverage.has_paired_gpus(host);
    sensors.used.push_back({series->recorder, series->member, type, {type, {}}, std::move(threads), two_dies});
    series_of_sensor.push_back(series);
  }
  base::parallel_for(sensors.used.size(), scanner.threads(), [&](std::size_t index, unsigned /*thread*/) {
    Sensor& sensor = sensors.used[index];
    sensor.curve = EnergyCurve(sensor.type, std::move(series_of_sensor[index]->readings));
  });
  return sensors;
}

}  // namespace

SensorType type_by_readings(SensorType declared, std::string_view name, const std::vector<Reading>& readings) {
  if (declared.kind == SensorKind::interval && holds_totals(name, readings)) declared.kind = SensorKind::counter;
  return declared;
}

std::function<Sensors()> read_sensors(scan::Scanner& scanner, const EnergyOptions& options) {
  // Those that were not asked for are read too, since they tell how the devices are numbered.
  trace::Choice wanted{.defined = {}, .placeholders = false};
  for (const auto& type : MemberAssumptions(scanner.archive(), options).types) wanted.defined.push_back(type ? 1 : 0);
  return [&scanner, options, &reader = scanner.add<SeriesReader>(std::move(wanted))] {
    return sensors_of(scanner, options, reader.take());
  };
}

}  // namespace otfmill::analysis
