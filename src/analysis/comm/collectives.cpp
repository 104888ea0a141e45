#include "analysis/comm/collective_counter.hpp"
#include "analysis/comm/traffic.hpp"
#include "base/sorted_entries.hpp"
#include "match/matcher.hpp"

namespace otfmill::analysis {
namespace {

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

Step match_collectives(scan::Scanner& scanner, match::Matcher& matcher) {
  matcher.want({.collectives = true});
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

}  // namespace

Step count_collectives(scan::Scanner& scanner) {
  const trace::Filter& filter = scanner.filter();
  const bool is_whole =
      filter.window.is_whole() && filter.regions.is_whole() && std::ranges::count(filter.locations, 0) == 0;
  if (!is_whole || scanner.has_shared<match::Matcher>())
    return match_collectives(scanner, scanner.shared<match::Matcher>());
  return [&scanner, &counter = scanner.add<CollectiveCounter>(), matched = Step()]() mutable -> std::optional<Result> {
    if (matched) return matched();
    if (const auto counted = counter.totals()) return Result{operation_rows(counted->first), counted->second.notes()};
    matched = match_collectives(scanner, scanner.add<match::Matcher>());
    return std::nullopt;
  };
}

}  // namespace otfmill::analysis
