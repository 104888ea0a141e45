#include "scan/counters.hpp"

#include <cmath>
#include <tuple>
#include <utility>

#include "base/key_index.hpp"

namespace otfmill::scan {

Counters::Counters(const trace::Archive& archive, const trace::Choice& kept) {
  const trace::MetricMembers& catalog = archive.members();
  members_.resize(catalog.defined().size());
  base::KeyIndex by_name;
  for (const auto& metric : archive.definitions().all<definition::MetricClass>()) {
    if (metric.metric_occurrence == MetricOccurrence::asynchronous) continue;
    for (const std::uint32_t index : catalog.of(metric.metric)) {
      const auto member = archive.definitions().find<definition::MetricMember>(catalog[index].id);
      if (!member || !kept.keeps(index)) continue;
      const MetricMode mode = member->metric_mode;
      const bool per_interval = mode == MetricMode::accumulated_last;
      if (!per_interval && mode != MetricMode::accumulated_start && mode != MetricMode::accumulated_point) continue;
      const std::uint32_t counter = by_name.number_of({catalog[index].name, 0});
      if (counter == counters_.size()) counters_.push_back({catalog.name(index), catalog[index].name});
      counters_[counter].integer &= !Value{member->value_type}.is_real();
      members_[index] = {counter, per_interval};
    }
  }
}

void Counters::find_steps(const Piece& piece, std::vector<Value>& readings, CounterSteps& steps) const {
  readings.resize(size());
  steps.failed_readings = steps.falls = 0;
  steps.by_counter.resize(size());
  for (auto& of_counter : steps.by_counter) of_counter.clear();
  if (empty()) return;
  std::uint64_t falls = 0;
  for (const Sample& sample : piece.samples) {
    if (sample.member >= members_.size()) continue;
    const auto [counter, per_interval] = members_[sample.member];
    if (!counter) continue;
    const Value now = sample.value();
    if (now.is_real() && !std::isfinite(now.to_double())) {
      ++steps.failed_readings;
      continue;
    }
    Value before = std::exchange(readings[*counter], now);
    if (per_interval || before.type == ValueType::none) before = per_interval ? Value{now.type, 0} : now;
    const bool is_real = now.is_real() || before.is_real();
    const std::int64_t whole = is_real ? 0 : static_cast<std::int64_t>(now.bits - before.bits);
    const double real = is_real ? now.to_double() - before.to_double() : 0;
    falls += !per_interval && (whole < 0 || real < 0) ? 1 : 0;
    // Field by field: a copy of a struct that was just put together would stall.
    CounterStep& step = *steps.by_counter[*counter].extend(1);
    std::tie(step.event, step.whole, step.real) = std::tie(sample.event, whole, real);
  }
  steps.falls = falls;
}

}  // namespace otfmill::scan
