#include "view/report/curve_tracer.hpp"

#include <algorithm>
#include <cmath>

namespace otfmill::view {
namespace {

double seconds_of(trace::Window time) { return static_cast<double>(time.length()) / trace::nanoseconds_per_second; }

}  // namespace

void CurveTracer::add(analysis::Reading sample) {
  if (!std::isfinite(sample.value)) return;
  if (previous_ && (sample.time < previous_->time || previous_->time > window_.to)) return;
  if (sample.time >= window_.from) {
    if (kind_ == MetricMeaning::Kind::level && timing_ == MetricMeaning::Timing::point) {
      add_point(sample);
    } else if (previous_) {
      add_interval(*previous_, sample);
    }
  }
  previous_ = sample;
}

void CurveTracer::add_point(analysis::Reading sample) {
  if (previous_ && previous_->time < window_.from && std::isfinite(previous_->value * scale_)) {
    curve_->times.push_back(previous_->time);
    curve_->values.push_back(previous_->value * scale_);
  }
  if (sample.time > window_.to || sample.time - gathered_.from >= step_ns_) end_point();
  gathered_ = {weight_ == 0 ? sample.time : gathered_.from, sample.time};
  amount_ += sample.value;
  weight_ += 1;
}

void CurveTracer::add_interval(analysis::Reading from, analysis::Reading to) {
  const trace::Window time{from.time, to.time};
  const double value = timing_ == MetricMeaning::Timing::until_next ? from.value : to.value;
  if (kind_ == MetricMeaning::Kind::level) return add_amount(time, value * seconds_of(time));
  if (kind_ == MetricMeaning::Kind::increase) return add_amount(time, value);
  // A total that falls has wrapped round or was reset: that interval tells nothing.
  if (to.value >= from.value) add_amount(time, to.value - from.value);
}

/// An interval that is longer than a step gets a point of its own, so that its value is no mean.
void CurveTracer::add_amount(trace::Window time, double amount) {
  if (time.length() >= step_ns_ || (time.length() > 0 && gathered_.length() >= step_ns_)) end_point();
  if (weight_ == 0) gathered_.from = time.from;
  gathered_.to = time.to;
  amount_ += amount;
  weight_ += seconds_of(time);
}

void CurveTracer::end_point() {
  if (weight_ == 0) return;
  if (const double value = amount_ / weight_ * scale_; std::isfinite(value)) {
    const bool has_steps = kind_ != MetricMeaning::Kind::level || timing_ != MetricMeaning::Timing::point;
    if (has_steps && curve_->times.empty()) curve_->times.push_back(gathered_.from);
    curve_->times.push_back(gathered_.to);
    curve_->values.resize(curve_->times.size(), value);
  }
  amount_ = weight_ = 0;
}

void CurveTracer::finish(std::int64_t end_of_run) {
  const std::optional<analysis::Reading> last = kind_ == MetricMeaning::Kind::level ? previous_ : std::nullopt;
  if (last && timing_ == MetricMeaning::Timing::until_next) add({end_of_run, 0});
  end_point();
  // A level that holds for no time at all is still a point.
  if (last && curve_->times.empty() && window_.contains(last->time) && std::isfinite(last->value * scale_)) {
    curve_->times.push_back(last->time);
    curve_->values.push_back(last->value * scale_);
  }
}

void CurveTracer::trace_power(const analysis::EnergyCurve& energy) {
  scale_ = 1;
  const std::vector<std::int64_t>& times = energy.times();
  const std::size_t reached = std::lower_bound(times.begin(), times.end(), window_.from) - times.begin();
  for (std::size_t end = std::max<std::size_t>(reached, 1); end < times.size() && times[end - 1] <= window_.to; ++end)
    add_amount({times[end - 1], times[end]}, energy.joules_after(end - 1));
  end_point();
}

}  // namespace otfmill::view
