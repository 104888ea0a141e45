#include "analysis/energy/energy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/energy/sharing.hpp"
#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

void add_sensor_columns(const trace::Archive& archive, std::vector<table::ColumnSchema>& columns) {
  columns.push_back(table::column("sensor", ColumnType::text, "The metric's name.").from(archive.members().names()));
  columns.push_back(table::column("host", ColumnType::text, "The machine that the sensor is in."));
  columns.push_back(table::column("location", ColumnType::uint64, "The location that recorded the sensor."));
}

table::SchemaPtr energy_schema(const trace::Archive& archive) {
  using enum ColumnType;
  using table::column;
  std::vector columns{column("name", text, "A region's name, (idle) or (not selected).")};
  add_sensor_columns(archive, columns);
  columns.insert(columns.end(),
                 {column("calls", int64, "Those that ran while the sensor was sampled."),
                  column("seconds", float64, "Their self time, summed over threads."),
                  column("joules", float64, "Their share of the sensor's energy."),
                  column("watts", float64, "joules / seconds: the mean for each thread, not for the sensor.").or_null(),
                  column("low_joules", float64, "The least that the samples allow."),
                  column("high_joules", float64, "The most that the samples allow.")});
  return table::make_schema("energy", "Where the energy went.", std::move(columns));
}

table::SchemaPtr sensors_schema(const trace::Archive& archive) {
  using enum ColumnType;
  using table::column;
  std::vector<table::ColumnSchema> columns;
  add_sensor_columns(archive, columns);
  columns.insert(
      columns.end(),
      {column("kind", text, "What its samples say."),
       column("scale", float64, "Joules or watts for each unit of a sample."),
       column("part", text, "What it measures."), column("samples", int64, "In the whole trace, at different times."),
       column("first_ns", int64, "The first sample.").or_null(), column("last_ns", int64, "The last sample.").or_null(),
       column("joules", float64, "Its total in the time window."), column("threads", int64, "How many it covers."),
       column("covers", text, "Their names.")});
  return table::make_schema("sensors", "The sensors that energy is taken from.", std::move(columns));
}

double joules_in(const Sensor& sensor, trace::Window window) {
  return sensor.curve.joules_at(window.to) - sensor.curve.joules_at(window.from);
}

/// Such as "MPI Rank 0: HIP[0:0], HIP[0:1]; MPI Rank 1: HIP[1:0]".
std::string covered_names(const trace::Locations& locations, const Threads& threads, std::size_t most) {
  std::string names;
  for (std::size_t i = 0; i < std::min(threads.size(), most); ++i) {
    if (i > 0 && threads[i]->process == threads[i - 1]->process)
      names += ", ";
    else
      names += fmt::format("{}{}: ", i > 0 ? "; " : "", locations.process_name(*threads[i]));
    names += locations.thread_name(*threads[i]);
  }
  return threads.size() <= most ? names : fmt::format("{} and {} more", names, threads.size() - most);
}

std::string describe_sensor(const trace::Archive& archive, const Sensor& sensor, trace::Window window) {
  constexpr std::size_t most_threads = 8;
  const SensorType& type = sensor.type;
  return fmt::format(
      "{} on {} ({} in {:g} {}, {:.3f} J) covers {}", archive.members().name(sensor.member), sensor.host(),
      name_of(type.kind), type.scale, is_power(type.kind) ? "W" : "J", joules_in(sensor, window),
      sensor.threads.empty() ? "no thread" : covered_names(archive.locations(), sensor.threads, most_threads));
}

/// All but the mapping.
std::vector<std::string> sensor_notes(const Sensors& sensors) {
  std::uint64_t failed = 0;
  std::uint64_t wraps = 0;
  std::uint64_t restarts = 0;
  std::uint64_t guesses = 0;
  bool two_dies = false;
  bool several_zones = false;
  std::set<std::string_view> hosts_with_zones;
  for (const Sensor& sensor : sensors.used) {
    const SensorFaults& faults = sensor.curve.faults();
    failed += faults.failed_readings;
    wraps += faults.wraps;
    restarts += faults.restarts;
    guesses += faults.doubts.size();
    two_dies |= sensor.covers_two_dies;
    if (sensor.type.family == powercap_family) several_zones |= !hosts_with_zones.insert(sensor.host()).second;
  }
  std::vector<std::string> notes;
  if (sensors.used.empty())
    notes.emplace_back("No sensor of energy or power counts anything for the selected threads.");
  if (two_dies) notes.emplace_back("Each GPU is taken to be two devices with one sensor, as an MI250X is.");
  if (several_zones)
    notes.emplace_back(
        "One powercap zone may contain another, as psys does the packages: check before adding them up.");
  if (failed > 0) notes.push_back(fmt::format("Left out {}.", base::counted(failed, "failed reading")));
  if (wraps > 0) notes.push_back(fmt::format("Counters wrapped round {}.", base::counted(wraps, "time")));
  if (restarts > 0) {
    notes.push_back(fmt::format(
        "Counters fell {} for no known reason, so some energy may be missing. If they wrap round, say where.",
        base::counted(restarts, "time")));
  }
  if (guesses > 0) {
    notes.push_back(fmt::format("The energy of {} between samples is guessed, which widens the bounds.",
                                base::counted(guesses, "interval")));
  }
  if (sensors.left_out > 0) {
    notes.push_back(fmt::format("Left out, for overlapping those in use or counting nothing: {}.",
                                base::counted(sensors.left_out, "sensor")));
  }
  if (sensors.overlap) notes.emplace_back("Some of these sensors may measure the same energy: do not add them up.");
  return notes;
}

std::string_view activity_name(const trace::Archive& archive, std::uint32_t code) {
  if (code >= activity::first_name) return (*archive.regions().names())[code - activity::first_name];
  return code == activity::idle ? "(idle)" : "(not selected)";
}

/// The sensors that gave the most to calls come first.
std::vector<std::size_t> order_of_sensors(const std::vector<std::vector<EnergyShare>>& shares) {
  std::vector<double> in_calls(shares.size());
  for (std::size_t sensor = 0; sensor < shares.size(); ++sensor) {
    for (const EnergyShare& share : shares[sensor]) {
      if (share.activity >= activity::first_name && share.joules > 0) in_calls[sensor] += share.joules;
    }
  }
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return in_calls[a] > in_calls[b]; });
  return order;
}

void add_energy_rows(const trace::Archive& archive, const Sensor& sensor, std::vector<EnergyShare> shares,
                     table::Batch& table) {
  std::stable_sort(shares.begin(), shares.end(), [](const auto& a, const auto& b) { return a.joules > b.joules; });
  for (const EnergyShare& share : shares) {
    const double seconds = share.nanoseconds / 1e9;
    const auto watts = only_if(seconds > 0, share.joules / seconds);
    // Rounding must not put a figure outside its own bounds.
    table.add_row(activity_name(archive, share.activity), archive.members()[sensor.member].name, sensor.host(),
                  sensor.recorder->id.value, share.calls, seconds, share.joules, watts,
                  std::min(share.low_joules, share.joules), std::max(share.high_joules, share.joules));
  }
}

}  // namespace

Result energy(const trace::Archive& archive, const EnergyOptions& options, const ReadOptions& read) {
  constexpr std::size_t most_described = 16;
  const trace::Filter filter(archive, read.selection);
  Sensors sensors = read_sensors(archive, filter, options, read);
  std::vector<std::vector<EnergyShare>> shares = share_energy(archive, filter, sensors, read);

  Result result{table::Batch(energy_schema(archive)), std::move(sensors.findings)};
  for (const std::size_t index : order_of_sensors(shares)) {
    add_energy_rows(archive, sensors.used[index], std::move(shares[index]), result.table);
    if (result.notes.size() < most_described)
      result.notes.push_back(describe_sensor(archive, sensors.used[index], filter.window));
  }
  if (shares.size() > most_described)
    result.notes.push_back(fmt::format("... and {}.", base::counted(shares.size() - most_described, "more sensor")));
  if (std::ranges::any_of(sensors.used, [](const Sensor& sensor) { return sensor.threads.size() > 1; }))
    result.notes.emplace_back("Watts are for each thread: threads that run at once share their sensor's power.");
  for (std::string& note : sensor_notes(sensors)) result.notes.push_back(std::move(note));
  return result;
}

Result energy_sensors(const trace::Archive& archive, const EnergyOptions& options, const ReadOptions& read) {
  const trace::Filter filter(archive, read.selection);
  Sensors sensors = read_sensors(archive, filter, options, read);
  Result result{table::Batch(sensors_schema(archive)), std::move(sensors.findings), sensor_notes(sensors)};
  for (const Sensor& sensor : sensors.used) {
    const std::vector<std::int64_t>& times = sensor.curve.times();
    const auto first = only_if(!times.empty(), times.empty() ? 0 : times.front());
    const auto last = only_if(!times.empty(), times.empty() ? 0 : times.back());
    result.table.add_row(archive.members()[sensor.member].name, sensor.host(), sensor.recorder->id.value,
                         name_of(sensor.type.kind), sensor.type.scale, name_of(sensor.type.part), times.size(), first,
                         last, joules_in(sensor, filter.window), sensor.threads.size(),
                         covered_names(archive.locations(), sensor.threads, sensor.threads.size()));
  }
  return result;
}

}  // namespace otfmill::analysis
