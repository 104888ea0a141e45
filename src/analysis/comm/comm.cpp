#include "analysis/comm/comm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/saturating_sum.hpp"
#include "base/sorted_entries.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

using table::column;

void add_length(std::uint64_t bytes, base::SaturatingSum& sum) {
  if (match::is_plausible_length(bytes)) sum.add(static_cast<std::int64_t>(bytes));
}

struct Volume {
  std::int64_t messages = 0;
  base::SaturatingSum bytes;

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
        "comm", "The messages between each pair of ranks.",
        {column("sender", ColumnType::int64).or_null(), column("receiver", ColumnType::int64).or_null(),
         column("messages", ColumnType::int64), column("bytes", ColumnType::int64)}));
    const auto rank = [](std::uint32_t bits) { return bits == unknown ? Rank() : bits; };
    for (const auto& [pair, volume] :
         base::largest_first(cells_, [](const Volume& cell) { return cell.bytes.value; })) {
      batch.add_row(rank(static_cast<std::uint32_t>(pair >> 32)), rank(static_cast<std::uint32_t>(pair)),
                    volume.messages, volume.bytes.value);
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
        {column("min_bytes", ColumnType::int64).or_null(), column("max_bytes", ColumnType::int64).or_null(),
         column("messages", ColumnType::int64), column("bytes", ColumnType::int64)}));
    for (std::size_t width = 0; width < by_width_.size(); ++width) {
      const std::uint64_t limit = std::uint64_t{1} << width;
      const Volume& volume = by_width_[width];
      if (volume.messages > 0) batch.add_row(limit / 2, limit - 1, volume.messages, volume.bytes.value);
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
  base::SaturatingSum sent;
  base::SaturatingSum received;
  base::SaturatingSum time;
};

struct HandlerTotals {
  Volume volume;
  base::SaturatingSum run_time;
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

}  // namespace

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
      totals.time.add(std::min(end, filter.window.to) - std::max(start, filter.window.from));
    }
  }
  table::Batch batch(
      table::make_schema("collectives", "The collectives by operation.",
                         {column("operation", ColumnType::text), column("operations", ColumnType::int64),
                          column("calls", ColumnType::int64), column("bytes_sent", ColumnType::int64),
                          column("bytes_received", ColumnType::int64), column("time_ns", ColumnType::int64)}));
  const auto time = [](const CollectiveTotals& totals) { return totals.time.value; };
  for (const auto& [operation, totals] : base::largest_first(by_operation, time)) {
    batch.add_row(format::name_of(operation), totals.operations, totals.calls, totals.sent.value, totals.received.value,
                  totals.time.value);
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
    if (message.run->end_ns) totals.run_time.add(*message.run->end_ns - message.run->start_ns);
  });
  table::Batch batch(table::make_schema(
      "handlers", "The active messages by handler.",
      {column("handler", ColumnType::text).or_null().from(regions.names()), column("messages", ColumnType::int64),
       column("handled", ColumnType::int64), column("bytes", ColumnType::int64), column("run_ns", ColumnType::int64),
       column("min_latency_ns", ColumnType::int64).or_null(), column("median_latency_ns", ColumnType::int64).or_null(),
       column("mean_latency_ns", ColumnType::float64).or_null(), column("p99_latency_ns", ColumnType::int64).or_null(),
       column("max_latency_ns", ColumnType::int64).or_null()}));
  const auto messages = [](const HandlerTotals& totals) { return totals.volume.messages; };
  for (auto& [name, totals] : base::largest_first(std::move(by_name), messages)) {
    batch.add_row(name, totals.volume.messages, totals.latencies.size(), totals.volume.bytes.value,
                  totals.run_time.value);
    add_latencies(totals.latencies, batch);
  }
  return batch;
}

CommOverview comm_overview(const trace::Archive& archive, CommLevel level, const ReadOptions& read) {
  const trace::Filter filter(archive, read.selection);
  if (level == CommLevel::async) {
    const match::ActiveTraffic traffic = match::read_active_traffic(archive, read);
    return {{message_matrix(archive, filter, traffic), traffic.report.findings, describe_oddities(traffic)},
            {message_sizes(filter, traffic), latency_by_handler(archive, filter, traffic)}};
  }
  const match::MpiTraffic traffic = match::read_mpi_traffic(archive, read);
  return {{message_matrix(archive, filter, traffic), traffic.report.findings, describe_oddities(archive, traffic)},
          {message_sizes(filter, traffic), collectives_by_operation(filter, traffic)}};
}

Result comm(const trace::Archive& archive, const CommOptions& options, const ReadOptions& read) {
  if (options.by == CommBy::operation && options.level != CommLevel::mpi)
    throw UsageError("only the level 'mpi' can be grouped by operation");
  if (options.by == CommBy::handler && options.level != CommLevel::async)
    throw UsageError("only the level 'async' can be grouped by handler");
  CommOverview overview = comm_overview(archive, options.level, read);
  Result result = std::move(overview.by_pair);
  if (options.by != CommBy::pair) result.table = std::move(overview.others[options.by == CommBy::size ? 0 : 1]);
  return result;
}

}  // namespace otfmill::analysis
