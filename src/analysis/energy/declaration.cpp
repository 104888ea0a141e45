#include <fmt/format.h>

#include "analysis/energy/energy.hpp"
#include "analysis/energy/sensor_kinds.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

EnergyOptions energy_options(const Arguments& arguments) {
  EnergyOptions options;
  for (const std::string& name : arguments.all("sensor")) options.sensors.push_back({name});
  const auto deal_out = [&](std::string_view option, auto set) {
    const std::vector<std::string> values = arguments.all(option);
    const std::size_t sensors = options.sensors.size();
    if (values.empty()) return;
    if (sensors == 0) throw UsageError(fmt::format("--{} needs --sensor NAME", option));
    if (sensors > 1 && values.size() > 1 && values.size() != sensors)
      throw UsageError(fmt::format("give --{} once, or once for each --sensor", option));
    for (std::size_t i = 0; i < std::max(sensors, values.size()); ++i)
      set(options.sensors[i % sensors], values[i % values.size()]);
  };
  using Text = const std::string&;
  deal_out("kind", [](SensorOptions& to, Text kind) { to.kind = sensor_kind_named(kind); });
  deal_out("scale", [](SensorOptions& to, Text text) { to.scale = parse_number("scale", text); });
  deal_out("wrap", [](SensorOptions& to, Text text) { to.wrap = parse_number("wrap", text); });
  deal_out("covers", [](SensorOptions& to, Text name) { to.covers.push_back(name); });
  return options;
}

}  // namespace

Declaration declare_energy() {
  const auto of_sensors = [](const char* name, const char* value_name, const char* help) {
    return Option{name, Option::Kind::values,
                  help, value_name,
                  {},   "Sensors (give a setting once for all, or once for each --sensor)"};
  };
  return {
      .name = "energy",
      .summary = "Show where the energy goes",
      .examples = {"run", "run --sensor '*craypm:energy'", "run --sensor '*energy_count:device=4' --covers 'HIP[0:0]'",
                   "run --sensor meter --kind power --scale 1e-3"},
      .options = {of_sensors("sensor", "NAME", "Use this metric (default: the best sensor of each device)"),
                  of_sensors("kind", "KIND", "counter, interval, interval_next, power, power_last or power_next"),
                  of_sensors("scale", "NUMBER", "Joules or watts for each unit of a sample"),
                  of_sensors("wrap", "NUMBER", "The value at which a counter starts again from 0"),
                  of_sensors("covers", "NAME", "The threads or processes whose calls share its energy"),
                  {"mapping", Option::Kind::flag,
                   "Give a row for each sensor: what is assumed of it, and what it covers"}},
      .configure =
          [](const Arguments& arguments) {
            return (arguments.has("mapping") ? start_energy_sensors : start_energy)(energy_options(arguments));
          },
      .sections = {{"energy",
                    "Energy",
                    "Each sensor's energy, shared among the calls that ran on its device. The bounds come from the "
                    "samples inside and around each call.",
                    {{"energy"}}}}};
}

}  // namespace otfmill::analysis
