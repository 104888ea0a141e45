#include "analysis/comm/comm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/sorted_entries.hpp"
#include "base/wide_sum.hpp"
#include "match/active_messages.hpp"
#include "match/mpi_traffic.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

using table::bytes_column;
using table::column;
using table::rank_column;
using table::time_column;

void add_length(std::uint64_t bytes, base::Int128& sum) {
  if (match::is_plausible_length(bytes)) sum += bytes;
}

struct Volume {
  std::int64_t messages = 0;
  base::Int128 bytes = 0;

  void add(std::uint64_t length) {
    ++messages;
    add_length(length, bytes);
  }
};

template <class Visit>
void each_selected(const trace::Filter& filter, const match::MpiTraffic& traffic, Visit visit) {
  for (const match::MessageEnd& send : traffic.sends) {
    if (filter.window.contains(send.time_ns) && keeps_either_end(filter, traffic, send)) visit(send);
  }
}

template <class Visit>
void each_selected(const trace::Filter& filter, const match::ActiveTraffic& traffic, Visit visit) {
  for (const match::ActiveMessage& message : traffic.messages) {
    if (message.issue && filter.window.contains(message.issue->time_ns) && keeps_either_end(filter, message))
      visit(message);
  }
}

/// Holds only the pairs that talk.
class SparseMatrix {
 public:
  using Rank = std::optional<std::uint32_t>;

  void add(Rank sender, Rank receiver, std::uint64_t bytes) {
    cells_[std::uint64_t{sender.value_or(unknown)} << 32 | receiver.value_or(unknown)].add(bytes);
  }

  [[nodiscard]] table::Batch rows() const {
    table::Batch batch(table::make_schema(
        {.name = "comm",
         .doc = "The messages between each pair of ranks.",
         .columns = {rank_column("sender", "").titled("Sender"), rank_column("receiver", "").titled("Receiver"),
                     column("messages", ColumnType::int64).titled("Messages"),
                     bytes_column("bytes", "").titled("Volume")},
         .weight = "bytes"}));
    const auto rank = [](std::uint32_t bits) { return bits == unknown ? Rank() : bits; };
    for (const auto& [pair, volume] :
         base::largest_first(cells_, [](const Volume& cell) { return base::saturated(cell.bytes); })) {
      batch.add_row(rank(static_cast<std::uint32_t>(pair >> 32)), rank(static_cast<std::uint32_t>(pair)),
                    volume.messages, base::saturated(volume.bytes));
    }
    return batch;
  }

 private:
  static constexpr std::uint32_t unknown = UINT32_MAX;
  std::unordered_map<std::uint64_t, Volume> cells_;
};

class SizeHistogram {
 public:
  void add(std::uint64_t bytes) {
    (match::is_plausible_length(bytes) ? by_width_[std::bit_width(bytes)] : garbage_).add(bytes);
  }

  [[nodiscard]] table::Batch rows() const {
    table::Batch batch(table::make_schema(
        "message_sizes", "The messages by size.",
        {bytes_column("min_bytes", "Null for impossible lengths.").or_null(), bytes_column("max_bytes", "").or_null(),
         column("messages", ColumnType::int64), bytes_column("bytes", "")}));
    for (std::size_t width = 0; width < by_width_.size(); ++width) {
      const std::uint64_t limit = std::uint64_t{1} << width;
      const Volume& volume = by_width_[width];
      if (volume.messages > 0) batch.add_row(limit / 2, limit - 1, volume.messages, base::saturated(volume.bytes));
    }
    if (garbage_.messages > 0) batch.add_row(std::nullopt, std::nullopt, garbage_.messages, 0);
    return batch;
  }

 private:
  std::array<Volume, 64> by_width_{};
  Volume garbage_;
};

struct CollectiveTotals {
  std::int64_t operations = 0;
  std::int64_t calls = 0;
  base::Int128 sent = 0;
  base::Int128 received = 0;
  base::Int128 time = 0;
};

struct HandlerTotals {
  Volume volume;
  base::Int128 run_time = 0;
  std::vector<std::int64_t> latencies;
};

/// Fills the last five columns. A percentile is the least value that so many percent do not exceed.
void add_latencies(std::vector<std::int64_t>& latencies, table::Batch& batch) {
  const std::size_t first = batch.schema->index_of("min_latency_ns");
  if (latencies.empty()) {
    for (std::size_t index = first; index < batch.columns.size(); ++index) batch.add(index, std::nullopt);
    return;
  }
  std::sort(latencies.begin(), latencies.end());
  const auto percentile = [&](std::size_t percent) { return latencies[(latencies.size() * percent - 1) / 100]; };
  const trace::Int128 sum = std::accumulate(latencies.begin(), latencies.end(), trace::Int128{0});
  batch.add(first, latencies.front());
  batch.add(first + 1, percentile(50));
  batch.add(first + 2, static_cast<double>(sum) / static_cast<double>(latencies.size()));
  batch.add(first + 3, percentile(99));
  batch.add(first + 4, latencies.back());
}

table::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                            const match::MpiTraffic& traffic) {
  const trace::Locations& locations = archive.locations();
  SparseMatrix matrix;
  each_selected(filter, traffic, [&](const match::MessageEnd& send) {
    const SparseMatrix::Rank receiver = send.peer == match::no_index ? std::nullopt : locations[send.peer].rank;
    matrix.add(locations[send.location].rank, receiver, send.bytes);
  });
  return matrix.rows();
}

table::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                            const match::ActiveTraffic& traffic) {
  const trace::Locations& locations = archive.locations();
  SparseMatrix matrix;
  each_selected(filter, traffic, [&](const match::ActiveMessage& message) {
    matrix.add(locations[message.issue->location].rank, message.destination(locations), message.issue->bytes);
  });
  return matrix.rows();
}

table::Batch message_sizes(const trace::Filter& filter, const match::MpiTraffic& traffic) {
  SizeHistogram histogram;
  each_selected(filter, traffic, [&](const match::MessageEnd& send) { histogram.add(send.bytes); });
  return histogram.rows();
}

table::Batch message_sizes(const trace::Filter& filter, const match::ActiveTraffic& traffic) {
  SizeHistogram histogram;
  each_selected(filter, traffic, [&](const match::ActiveMessage& message) { histogram.add(message.issue->bytes); });
  return histogram.rows();
}

table::Batch collectives_by_operation(const trace::Filter& filter, const match::MpiTraffic& traffic) {
  std::map<CollectiveOp, CollectiveTotals> by_operation;
  for (const match::Collective& collective : traffic.collectives) {
    bool counted = false;
    for (std::uint32_t index = collective.begin; index < collective.end; ++index) {
      const match::CollectivePart& part = traffic.collective_parts[index];
      const std::int64_t start = traffic.calls[part.posting_call].start_ns;
      const std::int64_t end = traffic.calls[part.completing_call].end_ns;
      if (!filter.window.overlaps(start, end) || !keeps_operation(filter, traffic, part)) continue;
      CollectiveTotals& totals = by_operation[part.operation];
      totals.operations += std::exchange(counted, true) ? 0 : 1;
      ++totals.calls;
      add_length(part.bytes_sent, totals.sent);
      add_length(part.bytes_received, totals.received);
      totals.time += std::min(end, filter.window.to) - std::max(start, filter.window.from);
    }
  }
  table::Batch batch(table::make_schema(
      {.name = "collectives",
       .doc = "The collectives by operation.",
       .columns = {column("operation", ColumnType::text).in(table::Unit::words).titled("Operation"),
                   column("operations", ColumnType::int64).titled("Operations"),
                   column("calls", ColumnType::int64).titled("Calls"), bytes_column("bytes_sent", "").titled("Sent"),
                   bytes_column("bytes_received", "").titled("Received"),
                   time_column("time_ns", "Summed over ranks.").titled("Time")},
       .weight = "time_ns"}));
  const auto time = [](const CollectiveTotals& totals) { return base::saturated(totals.time); };
  for (const auto& [operation, totals] : base::largest_first(by_operation, time)) {
    batch.add_row(format::name_of(operation), totals.operations, totals.calls, base::saturated(totals.sent),
                  base::saturated(totals.received), base::saturated(totals.time));
  }
  return batch;
}

table::Batch latency_by_handler(const trace::Archive& archive, const trace::Filter& filter,
                                const match::ActiveTraffic& traffic) {
  const trace::Regions& regions = archive.regions();
  std::map<std::optional<std::uint32_t>, HandlerTotals> by_name;
  each_selected(filter, traffic, [&](const match::ActiveMessage& message) {
    const std::optional<std::uint32_t> handler = message.handler();
    HandlerTotals& totals = by_name[handler ? std::optional(regions[*handler].name) : std::nullopt];
    totals.volume.add(message.issue->bytes);
    if (!message.run) return;
    totals.latencies.push_back(message.run->start_ns - message.issue->time_ns);
    if (message.run->end_ns) totals.run_time += *message.run->end_ns - message.run->start_ns;
  });
  table::Batch batch(table::make_schema(
      {.name = "handlers",
       .doc = "The active messages by handler.",
       .columns = {column("handler", ColumnType::text).or_null().from(regions.names()).titled("Handler"),
                   column("messages", ColumnType::int64).titled("Messages"), column("handled", ColumnType::int64),
                   bytes_column("bytes", "").titled("Volume"), time_column("run_ns", "").titled("Run time"),
                   time_column("min_latency_ns", "From the issue to the start of the handler.").or_null(),
                   time_column("median_latency_ns", "").or_null().titled("Median latency"),
                   column("mean_latency_ns", ColumnType::float64).in(table::Unit::nanoseconds).or_null(),
                   time_column("p99_latency_ns", "").or_null().titled("99th percentile"),
                   time_column("max_latency_ns", "").or_null().titled("Max")},
       .weight = "messages"}));
  const auto messages = [](const HandlerTotals& totals) { return totals.volume.messages; };
  for (auto& [name, totals] : base::largest_first(std::move(by_name), messages)) {
    batch.add_row(name, totals.volume.messages, totals.latencies.size(), base::saturated(totals.volume.bytes),
                  base::saturated(totals.run_time));
    add_latencies(totals.latencies, batch);
  }
  return batch;
}

template <class Matcher>
Step count_messages(scan::Scanner& scanner, CommBy by, bool overview) {
  return [&scanner, &matcher = scanner.shared<Matcher>(), by, overview] {
    const auto& traffic = matcher.traffic();
    const auto table_by = [&](CommBy grouping) {
      if (grouping == CommBy::pair) return message_matrix(scanner.archive(), scanner.filter(), traffic);
      if (grouping == CommBy::size) return message_sizes(scanner.filter(), traffic);
      if constexpr (std::is_same_v<Matcher, match::MpiMatcher>)
        return collectives_by_operation(scanner.filter(), traffic);
      else
        return latency_by_handler(scanner.archive(), scanner.filter(), traffic);
    };
    Result result{table_by(by), traffic.oddities};
    if (overview) result.more = {table_by(CommBy::size), table_by(CommBy::operation)};
    return result;
  };
}

}  // namespace

Start start_comm(const CommOptions& options, bool overview) {
  if (options.by == CommBy::operation && options.level != CommLevel::mpi)
    throw UsageError("only the level 'mpi' can be grouped by operation");
  if (options.by == CommBy::handler && options.level != CommLevel::async)
    throw UsageError("only the level 'async' can be grouped by handler");
  const auto count =
      options.level == CommLevel::mpi ? count_messages<match::MpiMatcher> : count_messages<match::ActiveMatcher>;
  return [=](scan::Scanner& scanner) { return count(scanner, options.by, overview); };
}

Declaration declare_comm() {
  using enum Option::Kind;
  return {.name = "comm",
          .summary = "Show who sends how much to whom",
          .examples = {"run", "run --by size --format csv", "run --level async"},
          .options = {{"level", value, "MPI's messages (default), or active messages", "", {"mpi", "async"}},
                      {"by",
                       value,
                       "Give only this table (default: pair, and in text the others too)",
                       "",
                       {"pair", "size", "operation", "handler"}}},
          .configure =
              [](const Arguments& arguments) {
                return start_comm({arguments.choice<CommLevel>("level"), arguments.choice<CommBy>("by")},
                                  arguments.for_people() && !arguments.has("by"));
              },
          .sections = {{"messages",
                        "Communication",
                        "",
                        {{"messages", "Pairs of ranks", {{"by", {"pair"}}}},
                         {"collectives", "Collectives", {{"by", {"operation"}}}}}},
                       {"active_messages",
                        "Active messages",
                        "",
                        {{"active_messages", "Pairs of ranks", {{"level", {"async"}}, {"by", {"pair"}}}},
                         {"handlers", "Handlers", {{"level", {"async"}}, {"by", {"handler"}}}}},
                        match::has_active_messages}}};
}

}  // namespace otfmill::analysis
