#include "view/report/curves.hpp"

#include <cmath>
#include <map>

#include "view/metric_meaning.hpp"

namespace otfmill::view {
namespace {

using Kind = MetricMeaning::Kind;

constexpr std::size_t most_curves = 256;
constexpr std::size_t most_curves_in_a_chart = 16;
constexpr std::size_t most_points = 80'000;
constexpr std::size_t most_points_in_a_curve = 4000;

/// Turns the samples of one series into at most one point for each step of time.
class CurveTracer {
 public:
  CurveTracer(Curve& curve, Kind kind, double scale, std::int64_t step_ns)
      : curve_(&curve), kind_(kind), scale_(scale), step_ns_(step_ns) {}

  void add(std::int64_t time, double value) {
    if (!std::isfinite(value) || time < time_) return;
    if (time >= step_end_) {
      end_point();
      step_end_ = (time / step_ns_ + 1) * step_ns_;
    }
    // A total that falls has wrapped round or was reset: that interval tells nothing.
    if (kind_ == Kind::level) {
      amount_ += value;
      weight_ += 1;
    } else if (started_ && (kind_ == Kind::increase || value >= value_)) {
      amount_ += kind_ == Kind::increase ? value : value - value_;
      weight_ += static_cast<double>(time - time_) / trace::nanoseconds_per_second;
    }
    started_ = true;
    time_ = time;
    value_ = value;
  }

  void end_point() {
    if (weight_ == 0) return;
    if (const double value = amount_ / weight_ * scale_; std::isfinite(value)) {
      curve_->times.push_back(time_);
      curve_->values.push_back(value);
    }
    amount_ = weight_ = 0;
  }

 private:
  Curve* curve_;
  Kind kind_;
  double scale_;
  std::int64_t step_ns_;
  std::int64_t step_end_ = 0;
  bool started_ = false;
  std::int64_t time_ = 0;
  double value_ = 0;
  double amount_ = 0;
  double weight_ = 0;
};

/// By location, and then in the order of its series. Empty for a location of which none is drawn.
using Tracers = std::vector<std::vector<std::optional<CurveTracer>>>;

class SampleReader final : public scan::Consumer {
 public:
  SampleReader(const scan::Scanner& scanner, const Survey& found, Tracers tracers)
      : Consumer({{.window = scanner.filter().window, .samples = true}}),
        filter_(scanner.filter()),
        found_(found),
        tracers_(std::move(tracers)) {
    for (const auto& of_location : tracers_)
      needs.locations.push_back(of_location.empty() ? scan::Reach::none : scan::Reach::selected);
  }

  void finish() override {
    for (auto& of_location : tracers_) {
      for (auto& tracer : of_location) {
        if (tracer) tracer->end_point();
      }
    }
  }

  void in_order(const scan::Piece& piece) override {
    const std::uint32_t location = piece.location->index;
    for (const scan::Sample& sample : piece.samples) {
      if (!piece.is_kept(filter_, sample)) continue;
      auto& tracer = tracers_[location].at(found_.states()[location].place_of(sample));
      if (tracer) tracer->add(piece.times[sample.event] - found_.span.from, sample.value().to_double());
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

std::vector<ChartPlan> plan_charts(const trace::Archive& archive, const Survey& found) {
  std::map<std::uint32_t, ChartPlan> by_member;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    std::size_t place = 0;
    for (const Series& series : found.states()[location->index].series) {
      ChartPlan& chart = by_member[series.member];
      chart.rises |= series.rises;
      chart.falls |= series.falls;
      chart.series.emplace_back(location, place++);
    }
  }
  std::vector<ChartPlan> charts;
  for (auto& [member, chart] : by_member) {
    chart.member = member;
    chart.meaning = meaning_of(archive, member);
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
  Chart chart{.name = archive.members().name(plan.member),
              .unit = plan.meaning.unit,
              .is_rate = plan.meaning.kind != Kind::level,
              .is_sensor = plan.meaning.is_sensor,
              .series = plan.series.size()};
  if (chart.is_rate) chart.unit = chart.is_sensor ? "W" : chart.unit + "/s";
  chart.curves.resize(std::min(chart.series, most_curves_in_a_chart));
  return chart;
}

}  // namespace

void read_charts(scan::Scanner& scanner, const Survey& found, Charts& charts) {
  const std::vector<ChartPlan> plans = plan_charts(scanner.archive(), found);
  std::size_t curves = 0;
  while (charts.shown.size() < plans.size() && curves < most_curves) {
    charts.shown.push_back(empty_chart(scanner.archive(), plans[charts.shown.size()]));
    curves += charts.shown.back().curves.size();
  }
  charts.left_out = plans.size() - charts.shown.size();
  if (curves == 0) return;

  const auto points = static_cast<std::int64_t>(std::min(most_points_in_a_curve, most_points / curves));
  const std::int64_t step_ns = std::max<std::int64_t>(0, found.span.to - found.span.from) / points + 1;
  Tracers tracers(found.states().size());
  for (std::size_t chart = 0; chart < charts.shown.size(); ++chart) {
    auto series = plans[chart].series.begin();
    for (Curve& curve : charts.shown[chart].curves) {
      const auto [location, place] = *series++;
      curve.location = location;
      tracers[location->index].resize(found.states()[location->index].series.size());
      tracers[location->index][place].emplace(curve, plans[chart].meaning.kind, plans[chart].meaning.scale, step_ns);
    }
  }

  scanner.add<SampleReader>(found, std::move(tracers));
}

}  // namespace otfmill::view
