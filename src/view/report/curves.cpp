#include "view/report/curves.hpp"

#include <map>

#include "view/report/curve_tracer.hpp"

namespace otfmill::view {
namespace {

using Kind = MetricMeaning::Kind;

constexpr std::size_t most_curves = 256;
constexpr std::size_t most_curves_in_a_chart = 16;
constexpr std::size_t most_points = 80'000;
constexpr std::size_t most_points_in_a_curve = 4000;

/// By location, and then in the order of its series. Empty for a location of which none is drawn.
using Tracers = std::vector<std::vector<std::optional<CurveTracer>>>;

class SampleReader final : public scan::Consumer {
 public:
  SampleReader(const scan::Scanner& scanner, const Survey& found, trace::Window window, Tracers tracers)
      : Consumer({{.window = window, .samples = true}}),
        filter_(scanner.filter()),
        found_(found),
        tracers_(std::move(tracers)) {
    for (const auto& of_location : tracers_)
      needs.locations.push_back(of_location.empty() ? scan::Reach::none : scan::Reach::selected);
  }

  void finish() override {
    for (auto& of_location : tracers_) {
      for (auto& tracer : of_location) {
        if (tracer) tracer->finish(found_.events.to);
      }
    }
  }

  void in_order(const scan::Piece& piece) override {
    const std::uint32_t location = piece.location->index;
    for (const scan::Sample& sample : piece.samples) {
      if (!filter_.members.keeps(sample.member)) continue;
      auto& tracer = tracers_[location].at(found_.states()[location].place_of(sample));
      if (tracer) tracer->add({piece.times[sample.event], sample.value().to_double()});
    }
  }

 private:
  const trace::Filter& filter_;
  const Survey& found_;
  Tracers tracers_;
};

struct ChartPlan {
  std::uint32_t member = 0;
  MetricMeaning meaning;
  bool rises = false;
  bool falls = false;
  /// Each with its place among its location's series.
  std::vector<std::pair<const trace::Location*, std::size_t>> series;
};

std::vector<ChartPlan> plan_charts(const scan::Scanner& scanner, const Survey& found) {
  const trace::Archive& archive = scanner.archive();
  std::map<std::uint32_t, ChartPlan> by_member;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    const std::vector<Series>& all = found.states()[location->index].series;
    for (std::size_t place = 0; place < all.size(); ++place) {
      const auto [entry, is_new] = by_member.try_emplace(all[place].member);
      ChartPlan& chart = entry->second;
      if (is_new) chart.meaning = meaning_of(archive, all[place].member);
      chart.rises |= all[place].rises;
      chart.falls |= all[place].falls;
      const bool is_shown = found.is_known_in_window(all[place], chart.meaning.timing);
      if (is_shown && scanner.filter().locations[location->index] != 0) chart.series.emplace_back(location, place);
    }
  }
  std::vector<ChartPlan> charts;
  for (auto& [member, chart] : by_member) {
    if (chart.series.empty()) continue;
    chart.member = member;
    // Temperatures and clock rates are often declared as totals.
    const bool doubtful = !chart.meaning.is_sensor && (chart.falls || !chart.rises);
    if (chart.meaning.kind == Kind::total && doubtful) chart.meaning.kind = Kind::level;
    charts.push_back(std::move(chart));
  }
  const auto key = [](const ChartPlan& chart) { return std::pair(!chart.meaning.is_sensor, chart.member); };
  std::sort(charts.begin(), charts.end(), [&](const ChartPlan& a, const ChartPlan& b) { return key(a) < key(b); });
  return charts;
}

Chart empty_chart(const trace::Archive& archive, const ChartPlan& plan) {
  Chart chart{.member = plan.member,
              .name = archive.members().name(plan.member),
              .unit = plan.meaning.unit,
              .is_rate = plan.meaning.kind != Kind::level,
              .has_steps = plan.meaning.kind != Kind::level || plan.meaning.timing != MetricMeaning::Timing::point,
              .is_sensor = plan.meaning.is_sensor,
              .series = plan.series.size()};
  if (chart.is_rate) chart.unit = chart.is_sensor ? "W" : chart.unit + "/s";
  chart.curves.resize(std::min(chart.series, most_curves_in_a_chart));
  return chart;
}

std::string curve_label(const trace::Archive& archive, const trace::Location& recorder, const Series& series) {
  const auto [location, name] = subject_of(archive, recorder, series.metric());
  const std::string& part = name.empty() && location == &recorder ? archive.locations().thread_name(recorder) : name;
  return archive.locations().process_label(*location) + (part.empty() ? "" : ", " + part);
}

}  // namespace

void read_charts(scan::Scanner& scanner, const Survey& found, Charts& charts) {
  const std::vector<ChartPlan> plans = plan_charts(scanner, found);
  std::size_t curves = 0;
  while (charts.shown.size() < plans.size() && curves < most_curves) {
    charts.shown.push_back(empty_chart(scanner.archive(), plans[charts.shown.size()]));
    curves += charts.shown.back().curves.size();
  }
  charts.left_out = plans.size() - charts.shown.size();
  if (curves == 0) return;

  const auto points = static_cast<std::int64_t>(std::min(most_points_in_a_curve, most_points / curves));
  const trace::Window window = found.span.within(scanner.filter().window);
  const std::int64_t step_ns = std::max<std::int64_t>(0, window.length()) / points + 1;
  Tracers tracers(found.states().size());
  std::optional<trace::Window> read;
  for (std::size_t chart = 0; chart < charts.shown.size(); ++chart) {
    auto next = plans[chart].series.begin();
    for (Curve& curve : charts.shown[chart].curves) {
      const auto [location, place] = *next++;
      const std::vector<Series>& all = found.states()[location->index].series;
      curve.label = curve_label(scanner.archive(), *location, all[place]);
      CurveTracer tracer(curve, plans[chart].meaning, window, step_ns);
      if (const auto& energy = all[place].energy) {
        tracer.trace_power(*energy);
        continue;
      }
      tracers[location->index].resize(all.size());
      tracers[location->index][place] = tracer;
      trace::widen(read, all[place].around(window));
    }
  }
  if (read) scanner.add<SampleReader>(found, *read, std::move(tracers));
}

}  // namespace otfmill::view
