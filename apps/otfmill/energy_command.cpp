#include <fmt/core.h>

#include <charconv>

#include "analysis/energy/energy.hpp"
#include "cli/result_arguments.hpp"
#include "cli/trace_arguments.hpp"
#include "otfmill/error.hpp"

namespace otfmill::cli {
namespace {

double sensor_number(std::string_view option, const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    throw UsageError(fmt::format("{}: '{}' is not a number", option, text));
  return number;
}

class EnergyCommand final : public Command {
 public:
  EnergyCommand()
      : Command("energy", "Show where the energy goes",
                "  otfmill energy run\n"
                "  otfmill energy run --sensor '*craypm:energy'\n"
                "  otfmill energy run --sensor '*energy_count:device=4' --covers 'HIP[0:0]'\n"
                "  otfmill energy run --sensor meter --kind power --scale 1e-3") {
    const auto add = [&](const char* names, Option::Target target, const char* value_name, const char* help) {
      option(names, target, value_name, help)
          .in_group("Sensors (give a setting once for all, or once for each --sensor)");
    };
    add("--sensor", &names_, "NAME", "Use this metric (default: the best sensor of each device)");
    add("--kind", &kinds_, "KIND", "counter, interval, interval_next, power, power_last or power_next");
    add("--scale", &scales_, "NUMBER", "Joules or watts for each unit of a sample");
    add("--wrap", &wraps_, "NUMBER", "The value at which a counter starts again from 0");
    add("--covers", &covers_, "NAME", "The threads or processes whose calls share its energy");
    flag("--mapping", &mapping_, "Give a row for each sensor: what is assumed of it, and what it covers");
  }

  int run() override {
    result_.check();
    const EnergyOptions options = energy_options();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    if (mapping_) {
      result_.write(analysis::energy_sensors(archive, options, trace_.read_options()),
                    {.hidden = {"location", "first_ns", "last_ns"}});
    } else {
      result_.write(analysis::energy(archive, options, trace_.read_options()),
                    {.sections = {"sensor", "host", "location"}});
    }
    return 0;
  }

 private:
  /// Calls `set(sensor, value)` for each value that is meant for each sensor.
  template <class Set>
  static void deal_out(EnergyOptions& options, std::string_view option, const std::vector<std::string>& values,
                       Set set) {
    const std::size_t sensors = options.sensors.size();
    if (values.empty()) return;
    if (sensors == 0) throw UsageError(fmt::format("{} needs --sensor NAME", option));
    if (sensors > 1 && values.size() > 1 && values.size() != sensors)
      throw UsageError(fmt::format("give {} once, or once for each --sensor", option));
    for (std::size_t i = 0; i < std::max(sensors, values.size()); ++i) {
      set(options.sensors[i % sensors], values[i % values.size()]);
    }
  }

  [[nodiscard]] EnergyOptions energy_options() const {
    EnergyOptions options;
    for (const std::string& name : names_) options.sensors.push_back({name});
    using Text = const std::string&;
    deal_out(options, "--kind", kinds_,
             [](SensorOptions& to, Text kind) { to.kind = analysis::sensor_kind_named(kind); });
    deal_out(options, "--scale", scales_,
             [](SensorOptions& to, Text text) { to.scale = sensor_number("--scale", text); });
    deal_out(options, "--wrap", wraps_, [](SensorOptions& to, Text text) { to.wrap = sensor_number("--wrap", text); });
    deal_out(options, "--covers", covers_, [](SensorOptions& to, Text name) { to.covers.push_back(name); });
    return options;
  }

  TraceArguments trace_{*this};
  ResultArguments result_{*this};
  std::vector<std::string> names_;
  std::vector<std::string> kinds_;
  std::vector<std::string> scales_;
  std::vector<std::string> wraps_;
  std::vector<std::string> covers_;
  bool mapping_ = false;
};

const Registration<EnergyCommand> energy_command(58);

}  // namespace
}  // namespace otfmill::cli
