#include "analysis/energy/energy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/energy/sharing.hpp"
#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

using table::InText;
using table::only_if;
using table::Unit;

table::SchemaPtr energy_schema(const trace::Archive& archive) {
  using enum ColumnType;
  using table::column;
  return table::make_schema(
      {.name = "energy",
       .doc = "Where the energy went.",
       .columns =
           {column("name", text, "A region's name, (idle) or (not selected).").titled("Function"),
            column("sensor", text, "The metric's name.")
                .from(archive.members().names())
                .as(InText::section)
                .titled("Sensor"),
            column("host", text, "The machine that the sensor is in.").as(InText::section).titled("Host"),
            column("location", uint64, "The location that recorded the sensor.").in(Unit::id).as(InText::section),
            column("calls", int64, "Those that ran while the sensor was sampled.").titled("Calls"),
            column("seconds", float64, "Their self time, summed over threads.").in(Unit::seconds).titled("Time"),
            column("joules", float64, "Their share of the sensor's energy.").in(Unit::joules).titled("Energy"),
            column("watts", float64, "joules / seconds: the mean for each thread, not for the sensor.")
                .or_null()
                .in(Unit::watts)
                .titled("Mean power per thread"),
            column("low_joules", float64, "The least that the samples allow.").in(Unit::joules).titled("At least"),
            column("high_joules", float64, "The most that the samples allow.").in(Unit::joules).titled("At most")},
       .weight = "joules"});
}

table::SchemaPtr sensors_schema(const trace::Archive& archive) {
  using enum ColumnType;
  using table::column;
  return table::make_schema(
      "sensors", "The sensors that energy is taken from.",
      {column("sensor", text, "The metric's name.").from(archive.members().names()),
       column("host", text, "The machine that the sensor is in."),
       column("location", uint64, "The location that recorded the sensor.").as(InText::hidden),
       column("kind", text, "What its samples say."),
       column("scale", float64, "Joules or watts for each unit of a sample."),
       column("part", text, "What it measures."), column("samples", int64, "In the whole trace, at different times."),
       table::time_column("first_ns", "The first sample.").or_null().as(InText::hidden),
       table::time_column("last_ns", "The last sample.").or_null().as(InText::hidden),
       column("joules", float64, "Its total in the time window.").in(Unit::joules),
       column("threads", int64, "How many it covers."), column("covers", text, "Their names.")});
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
      "{} on {} ({} in {:g} {}, {:.3f} J) covers {}", archive.members().name(sensor.member),
      sensor.host(archive.locations()), name_of(type.kind), type.scale, is_power(type.kind) ? "W" : "J",
      joules_in(sensor, window),
      sensor.threads.empty() ? "no thread" : covered_names(archive.locations(), sensor.threads, most_threads));
}

/// Two sensors of the same threads that agree so exactly are hardly two parts of a machine.
bool has_twins(const Sensors& sensors) {
  constexpr std::size_t fewest_samples = 100;
  std::set<std::tuple<const trace::Location*, std::size_t, double>> seen;
  return std::ranges::any_of(sensors.used, [&](const Sensor& sensor) {
    const double joules = joules_in(sensor, {});
    return sensor.curve.times().size() >= fewest_samples && joules > 0 && !sensor.threads.empty() &&
           !seen.emplace(sensor.threads[0], sensor.threads.size(), joules).second;
  });
}

/// All but the mapping.
base::Notes sensor_notes(const trace::Archive& archive, const Sensors& sensors) {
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
    if (sensor.type.family == powercap_family)
      several_zones |= !hosts_with_zones.insert(sensor.host(archive.locations())).second;
  }
  std::vector<std::string> notes;
  if (two_dies) notes.emplace_back("Each GPU is taken to be two devices with one sensor, as an MI250X is.");
  if (several_zones) notes.emplace_back(nested_zones_note);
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
  base::Notes assumptions;
  if (sensors.used.empty())
    assumptions.push_back(
        {NoteKind::no_data, "No sensor of energy or power counts anything for the selected threads."});
  for (std::string& text : notes) assumptions.push_back({NoteKind::assumption, std::move(text)});
  if (has_twins(sensors)) {
    assumptions.push_back({NoteKind::distortion,
                           "Two sensors of the same threads have exactly the same total. They may be one counter that "
                           "was read twice, and then their sum is too high."});
  }
  return assumptions;
}

std::string_view activity_name(const trace::Archive& archive, std::uint32_t code, bool lacks_threads) {
  if (code >= activity::first_name) return (*archive.regions().names())[code - activity::first_name];
  if (code == activity::not_selected) return "(not selected)";
  return lacks_threads ? "(idle or absent)" : "(idle)";
}

/// The sensors that gave the most to calls come first.
std::vector<std::size_t> order_of_sensors(const std::vector<SensorShares>& shares) {
  std::vector<double> in_calls(shares.size());
  for (std::size_t sensor = 0; sensor < shares.size(); ++sensor) {
    for (const EnergyShare& share : shares[sensor].shares) {
      if (share.activity >= activity::first_name && share.joules > 0) in_calls[sensor] += share.joules;
    }
  }
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return in_calls[a] > in_calls[b]; });
  return order;
}

/// Whether a thread of the sensor has lost events to damage, or a whole process of it has none, as after a cut.
bool lacks_threads(const scan::Scanner& scanner, const Sensor& sensor, const SensorShares& found) {
  const trace::Locations& locations = scanner.archive().locations();
  return std::ranges::any_of(sensor.threads, [&](const trace::Location* thread) {
    const auto has_events = [&](const trace::Location* own) {
      return own->type != LocationType::metric &&
             (own->declared_events > 0 || std::ranges::count(found.present, own->index) > 0);
    };
    return scanner.report().findings.survivors.contains(thread->id) ||
           std::ranges::none_of(locations.processes()[thread->process].locations, has_events);
  });
}

void add_energy_rows(const trace::Archive& archive, const Sensor& sensor, std::vector<EnergyShare> shares,
                     bool lacks_threads, table::Batch& table) {
  std::stable_sort(shares.begin(), shares.end(), [](const auto& a, const auto& b) { return a.joules > b.joules; });
  for (const EnergyShare& share : shares) {
    const double seconds = share.nanoseconds / 1e9;
    const auto watts = only_if(seconds > 0, share.joules / seconds);
    // Rounding must not put a figure outside its own bounds.
    table.add_row(activity_name(archive, share.activity, lacks_threads), archive.members()[sensor.member].name,
                  sensor.host(archive.locations()), sensor.recorder->id.value, share.calls, seconds, share.joules,
                  watts, std::min(share.low_joules, share.joules), std::max(share.high_joules, share.joules));
  }
}

Result energy_result(const scan::Scanner& scanner, const Sensors& sensors, const std::vector<SensorShares>& shares) {
  constexpr std::size_t most_described = 16;
  const trace::Archive& archive = scanner.archive();
  Result result{table::Batch(energy_schema(archive))};
  const auto remark = [&](std::string text) { result.notes.push_back({NoteKind::remark, std::move(text)}); };
  bool any_absent = false;
  for (const std::size_t index : order_of_sensors(shares)) {
    const bool absent = lacks_threads(scanner, sensors.used[index], shares[index]);
    any_absent |= absent;
    add_energy_rows(archive, sensors.used[index], shares[index].shares, absent, result.table);
    if (result.notes.size() < most_described)
      remark(describe_sensor(archive, sensors.used[index], scanner.filter().window));
  }
  if (shares.size() > most_described)
    remark(fmt::format("... and {}.", base::counted(shares.size() - most_described, "more sensor")));
  if (std::ranges::any_of(sensors.used, [](const Sensor& sensor) { return sensor.threads.size() > 1; }))
    remark("Watts are for each thread: threads that run at once share their sensor's power.");
  if (any_absent) {
    result.notes.push_back({NoteKind::distortion,
                            "Some threads that a sensor covers are absent from the trace. Their energy goes to the "
                            "calls that ran meanwhile, or else to (idle or absent)."});
  }
  base::append(result.notes, sensor_notes(archive, sensors));
  return result;
}

Result sensors_result(const trace::Archive& archive, const trace::Filter& filter, const Sensors& sensors) {
  Result result{table::Batch(sensors_schema(archive)), sensor_notes(archive, sensors)};
  for (const Sensor& sensor : sensors.used) {
    const std::vector<std::int64_t>& times = sensor.curve.times();
    const auto first = only_if(!times.empty(), times.empty() ? 0 : times.front());
    const auto last = only_if(!times.empty(), times.empty() ? 0 : times.back());
    result.table.add_row(archive.members()[sensor.member].name, sensor.host(archive.locations()),
                         sensor.recorder->id.value, name_of(sensor.type.kind), sensor.type.scale,
                         name_of(sensor.type.part), times.size(), first, last, joules_in(sensor, filter.window),
                         sensor.threads.size(),
                         covered_names(archive.locations(), sensor.threads, sensor.threads.size()));
  }
  return result;
}

}  // namespace

Start start_energy(const EnergyOptions& options) {
  return [options](scan::Scanner& scanner) -> Step {
    return [&scanner, choose = read_sensors(scanner, options),
            sharer = static_cast<EnergySharer*>(nullptr)]() mutable -> std::optional<Result> {
      if (sharer != nullptr) return energy_result(scanner, sharer->sensors, sharer->shares);
      Sensors sensors = choose();
      if (sensors.used.empty()) return energy_result(scanner, sensors, {});
      sharer = &scanner.add<EnergySharer>(std::move(sensors));
      return std::nullopt;
    };
  };
}

Start start_energy_sensors(const EnergyOptions& options) {
  return [options](scan::Scanner& scanner) -> Step {
    return [&scanner, choose = read_sensors(scanner, options)] {
      return sensors_result(scanner.archive(), scanner.filter(), choose());
    };
  };
}

}  // namespace otfmill::analysis
