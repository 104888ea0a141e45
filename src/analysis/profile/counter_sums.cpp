// OTF2 puts a counter's sample right before its Enter or Leave, so a frame has the increases between its two events.
#include "analysis/profile/counter_sums.hpp"

#include <numeric>

namespace otfmill::analysis {

using scan::CounterStep;

template <class Number>
template <class Part>
void CounterSums::Ledger<Number>::run(std::size_t counter, std::span<const CounterStep> steps, Part CounterStep::*part,
                                      std::size_t events) {
  counters.push_back(counter);
  running.resize(running.size() + events + 1);
  const auto own = std::span(running).last(events + 1);
  for (const CounterStep& step : steps) own[step.event + 1] += static_cast<Number>(step.*part);
  std::partial_sum(own.begin(), own.end(), own.begin());
}

template <class Number>
void CounterSums::Ledger<Number>::add(std::span<const Stay> stays, std::size_t width) {
  for (std::size_t index = 0; index < counters.size(); ++index) {
    const Number* const before = running.data() + running.size() / counters.size() * index;
    Number* const inclusive = sums.data() + 2 * counters[index];
    Number* const self = inclusive + 1;
    for (const auto [cell, parent_cell, begin, uncovered, end] : stays) {
      const Number increase = before[end] - before[begin];
      inclusive[cell * width] += before[end] - before[uncovered];
      self[cell * width] += increase;
      self[parent_cell * width] -= increase;
    }
  }
}

bool CounterSums::begin_piece(const scan::Piece& piece, const scan::CounterSteps& steps, std::size_t cells) {
  if (std::ranges::all_of(steps.by_counter, &format::Buffer<CounterStep>::empty)) return false;
  const auto each_ledger = [&](auto visit) { visit(narrow_), visit(wide_), visit(real_); };
  each_ledger([](auto& ledger) {
    ledger.counters.clear();
    ledger.running.clear();
  });
  for (std::size_t counter = 0; counter < steps.by_counter.size(); ++counter) {
    const std::span<const CounterStep> own = steps.by_counter[counter];
    base::Int128 magnitude = 0;
    bool has_reals = false;
    for (const CounterStep& step : own) {
      magnitude += std::max(base::Int128{step.whole}, -base::Int128{step.whole});
      has_reals |= step.real != 0;
    }
    if (has_reals) real_.run(counter, own, &CounterStep::real, piece.size());
    if (narrow_magnitude_ + magnitude > INT64_MAX) {
      wide_.run(counter, own, &CounterStep::whole, piece.size());
    } else if (magnitude > 0) {
      narrow_magnitude_ += magnitude;
      narrow_.run(counter, own, &CounterStep::whole, piece.size());
    }
  }
  each_ledger([&](auto& ledger) {
    if (!ledger.counters.empty()) ledger.sums.resize(cells * taken_.size());
  });
  covered_events_.resize(cells);
  return true;
}

void CounterSums::sum_stays() {
  narrow_.add(stays_, taken_.size());
  wide_.add(stays_, taken_.size());
  real_.add(stays_, taken_.size());
  for (const Stay& stay : stays_) covered_events_[stay.cell] = 0;
  stays_.clear();
}

std::span<scan::Increase> CounterSums::take(std::uint32_t cell) {
  if (cell >= covered_events_.size()) return {};
  std::size_t place = cell * taken_.size();
  for (scan::Increase& sum : taken_) {
    sum = {static_cast<std::int64_t>(narrow_.take(place)) + wide_.take(place), real_.take(place)};
    ++place;
  }
  return taken_;
}

}  // namespace otfmill::analysis
