#include "convert/tables/call_counters.hpp"

#include <algorithm>

namespace otfmill::conversion {
namespace {

double as_number(const scan::Increase& increase) { return static_cast<double>(increase.whole) + increase.real; }

}  // namespace

table::SchemaPtr call_counters_schema(const trace::Archive& archive) {
  using enum ColumnType;
  return table::make_schema(
      "call_counters",
      "One row for each call and each [counter](profile.md#counters) that was read at both its Enter and its Leave.",
      {table::column("location", uint64, "The location's id"),
       table::column("call", int64, "The call's `event` in `calls`"),
       table::column("name", text, "The counter's name").from(archive.members().names()),
       table::column("inclusive", float64, "Its increase from the Enter to the Leave, not scaled by its exponent"),
       table::column("self", float64, "Its increase while the call was the innermost")});
}

void add_call_counter_rows(const trace::Location& location, std::span<const CallCounterRow> rows, table::Batch& batch) {
  for (const CallCounterRow& row : rows) batch.add_row(location.id.value, row.call, row.name, row.inclusive, row.self);
}

CallCounters::CallCounters(const scan::Scanner& scanner)
    : filter_(scanner.filter()),
      counters_(scanner.archive(), filter_.members),
      locations_(scanner.archive().locations().size()) {}

void CallCounters::follow(const scan::Piece& piece, std::vector<CallCounterRow>& rows) {
  rows.clear();
  LocationCounters& location = locations_[piece.location->index];
  // What a counter did in a gap belongs to no call.
  if (piece.follows_gap) location = {};
  scan::CounterSteps steps;
  counters_.find_steps(piece, location.readings, steps);
  location.series.resize(counters_.size());
  for (std::size_t counter = 0; counter < counters_.size(); ++counter) {
    Series& series = location.series[counter];
    if (series.latest.time || !steps.by_counter[counter].empty())
      follow(piece, steps.by_counter[counter], counters_[counter].name_code, series, rows);
  }
  if (piece.last) location = {};
}

// OTF2 puts a counter's sample right before its Enter or Leave, so an increase belongs to the call that is innermost.
void CallCounters::follow(const scan::Piece& piece, std::span<const scan::CounterStep> steps, std::uint32_t name,
                          Series& series, std::vector<CallCounterRow>& rows) const {
  const scan::Calls& calls = piece.calls;
  std::size_t row = 0;
  for (std::uint32_t event = 0; event < piece.size(); ++event) {
    const std::uint64_t position = piece.first_event + event;
    for (; !steps.empty() && steps.front().event == event; steps = steps.subspan(1)) {
      series.latest.sum += steps.front().increase();
      series.latest.time = piece.times[event];
      const auto innermost = series.open.find(piece.position(calls.innermost[event]));
      if (innermost != series.open.end()) innermost->second.self += steps.front().increase();
    }
    if (piece.steps[event] > 0 && series.latest.time == piece.times[event])
      series.open[position] = {series.latest.sum, {}};
    // A Leave may come before its Enter.
    for (; row < calls.finished() && std::max(calls.event[row], calls.end_event[row]) <= position; ++row) {
      const auto ended = series.open.extract(calls.event[row]);
      if (!ended || series.latest.time != calls.end[row] || !filter_.regions.keeps(calls.region[row]) ||
          !filter_.window.overlaps(calls.start[row], calls.end[row]))
        continue;
      const OpenCall& call = ended.mapped();
      rows.push_back({calls.event[row], name, as_number(series.latest.sum - call.at_enter), as_number(call.self)});
    }
  }
}

}  // namespace otfmill::conversion
