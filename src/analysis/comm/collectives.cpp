#include "analysis/comm/traffic.hpp"
#include "base/sorted_entries.hpp"
#include "match/matcher.hpp"

namespace otfmill::analysis {
namespace {

struct CollectiveTotals {
  std::int64_t operations = 0;
  Volume sent;  ///< Its messages are calls.
  Volume received;
  base::Int128 time = 0;

  void operator+=(const CollectiveTotals& more) {
    operations += more.operations;
    sent += more.sent;
    received += more.received;
    time += more.time;
  }
};

using ByOperation = std::map<CollectiveOp, CollectiveTotals>;

void add_collective(const trace::Filter& filter, std::span<const match::Operation> parts, ByOperation& by_operation) {
  bool counted = false;
  for (const match::Operation& part : parts) {
    const bool in_window = filter.window.overlaps(part.posting.start, part.completing.end);
    if (!in_window || (part.flags & match::Operation::unlisted) != 0 ||
        !match::keeps_operation(filter, part, part.completing.location))
      continue;
    CollectiveTotals& totals = by_operation[part.operation()];
    totals.operations += std::exchange(counted, true) ? 0 : 1;
    totals.sent.add(part.bytes);
    totals.received.add(part.bytes_received);
    totals.time += filter.window.within({part.posting.start, part.completing.end}).length();
  }
}

table::Batch operation_rows(const ByOperation& by_operation) {
  using table::bytes_column;
  using table::column;
  table::Batch batch(table::make_schema(
      {.name = "collectives",
       .doc = "The collectives by operation.",
       .columns = {column("operation", ColumnType::text).in(table::Unit::words).titled("Operation"),
                   column("operations", ColumnType::int64).titled("Operations"),
                   column("calls", ColumnType::int64).titled("Calls"), bytes_column("bytes_sent", "").titled("Sent"),
                   bytes_column("bytes_received", "").titled("Received"),
                   table::time_column("time_ns", "Summed over ranks.").titled("Time")},
       .weight = "time_ns"}));
  const auto time = [](const CollectiveTotals& totals) { return base::saturated(totals.time); };
  for (const auto& [operation, totals] : base::largest_first(by_operation, time)) {
    batch.add_row(format::name_of(operation), totals.operations, totals.sent.messages,
                  base::saturated(totals.sent.bytes), base::saturated(totals.received.bytes), time(totals));
  }
  return batch;
}

}  // namespace

Step count_collectives(scan::Scanner& scanner) {
  const match::Matcher& matcher = scanner.shared<match::Matcher>().want({.collectives = true});
  const auto result = std::make_shared<std::optional<Result>>();
  scanner.add<scan::AfterPass>([&scanner, &matcher, result] {
    std::vector<ByOperation> by_thread(scanner.threads());
    const match::Oddities oddities = matcher.each_collective([&](unsigned thread) {
      return [&, thread](std::span<const match::Operation> parts) {
        add_collective(scanner.filter(), parts, by_thread[thread]);
      };
    });
    ByOperation all;
    for (const std::vector<ByOperation>& theirs : scanner.crew().gather(std::move(by_thread))) {
      for (const ByOperation& by_operation : theirs) {
        for (const auto& [operation, totals] : by_operation) all[operation] += totals;
      }
    }
    *result = {operation_rows(all), oddities.notes(scanner.crew())};
  });
  return [result] { return *result; };
}

}  // namespace otfmill::analysis
