#pragma once

#include <cstdint>
#include <optional>

#include "analysis/energy/curve.hpp"
#include "view/metric_meaning.hpp"
#include "view/report/curves.hpp"

namespace otfmill::view {

/// Turns one series into about one point for each step of a window, and one more on either side of it.
class CurveTracer {
 public:
  CurveTracer(Curve& curve, const MetricMeaning& meaning, trace::Window window, std::int64_t step_ns)
      : curve_(&curve),
        kind_(meaning.kind),
        timing_(meaning.timing),
        scale_(meaning.scale),
        window_(window),
        step_ns_(step_ns) {}

  /// Takes the samples in order. Those outside the window may have gaps, but for the two next to it.
  void add(analysis::Reading sample);
  /// A level that holds until the next sample goes on to the end of the run.
  void finish(std::int64_t end_of_run);
  /// In place of both.
  void trace_power(const analysis::EnergyCurve& energy);

 private:
  void add_point(analysis::Reading sample);
  void add_interval(analysis::Reading from, analysis::Reading to);
  void add_amount(trace::Window time, double amount);
  void end_point();

  Curve* curve_;
  MetricMeaning::Kind kind_;
  MetricMeaning::Timing timing_;
  double scale_;
  trace::Window window_;
  std::int64_t step_ns_;
  std::optional<analysis::Reading> previous_;
  /// The next point is `amount_ / weight_`, and stands for this time.
  trace::Window gathered_{0, 0};
  double amount_ = 0;
  double weight_ = 0;
};

}  // namespace otfmill::view
