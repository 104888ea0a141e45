#include "analysis/comm/traffic.hpp"
#include "base/sorted_entries.hpp"
#include "match/active_messages.hpp"

namespace otfmill::analysis {
namespace {

struct Latency {
  std::int64_t ns;

  [[nodiscard]] scan::SortKey order() const { return {ns, 0, 0}; }
};

struct HandlerTotals {
  Volume volume;
  base::Int128 run_time = 0;
};

/// Fills the last five columns. A percentile is the least value that so many percent do not exceed.
void add_latencies(const scan::Spool<Latency>& latencies, table::Batch& batch) {
  const std::uint64_t count = latencies.size();
  const std::array<std::uint64_t, 4> places{0, (count * 50 - 1) / 100, (count * 99 - 1) / 100, count - 1};
  std::array<std::optional<std::int64_t>, 4> values;
  base::Int128 sum = 0;
  std::uint64_t place = 0;
  latencies.each([&](Latency latency) {
    for (std::size_t index = 0; index < places.size(); ++index) {
      if (places[index] == place) values[index] = latency.ns;
    }
    sum += latency.ns;
    ++place;
  });
  const std::size_t first = batch.schema->index_of("min_latency_ns");
  batch.add(first, values[0]);
  batch.add(first + 1, values[1]);
  batch.add(first + 2, table::only_if(count > 0, static_cast<double>(sum) /
                                                     static_cast<double>(std::max<std::uint64_t>(count, 1))));
  batch.add(first + 3, values[2]);
  batch.add(first + 4, values[3]);
}

table::SchemaPtr handlers_schema(const trace::Regions& regions) {
  using table::column;
  using table::time_column;
  return table::make_schema(
      {.name = "handlers",
       .doc = "The active messages by handler.",
       .columns = {column("handler", ColumnType::text).or_null().from(regions.names()).titled("Handler"),
                   column("messages", ColumnType::int64).titled("Messages"), column("handled", ColumnType::int64),
                   table::bytes_column("bytes", "").titled("Volume"), time_column("run_ns", "").titled("Run time"),
                   time_column("min_latency_ns", "From the issue to the start of the handler.").or_null(),
                   time_column("median_latency_ns", "").or_null().titled("Median latency"),
                   column("mean_latency_ns", ColumnType::float64).in(table::Unit::nanoseconds).or_null(),
                   time_column("p99_latency_ns", "").or_null().titled("99th percentile"),
                   time_column("max_latency_ns", "").or_null().titled("Max")},
       .weight = "messages"});
}

class ActiveCounter {
 public:
  explicit ActiveCounter(scan::Scanner& scanner)
      : scanner_(scanner), matcher_(scanner.shared<match::ActiveMatcher>()), latencies_(scanner.scratch()) {
    scanner.add<scan::AfterPass>([this] { count(); });
  }

  ActiveTraffic traffic;

 private:
  /// By the id of a handler's region, or `no_index`.
  using ByHandler = std::map<std::uint32_t, HandlerTotals>;

  void count() {
    const trace::Locations& locations = scanner_.archive().locations();
    Volumes volumes;
    ByHandler by_handler;
    scan::Spools<Latency>::Writer latencies(latencies_);
    const match::Oddities oddities = matcher_.each_message([&](const match::ActiveMessage& message) {
      const auto [issue, run, hops] = message;
      if (issue == nullptr || !scanner_.filter().window.contains(issue->time_ns) ||
          !match::keeps_either_end(scanner_, message))
        return;
      volumes.add(locations[issue->location].rank, message.destination(locations), issue->bytes);
      const auto handler = static_cast<std::uint32_t>(run != nullptr ? run->handler : issue->handler);
      by_handler[handler].volume.add(issue->bytes);
      if (run == nullptr) return;
      latencies.add({handler, 0}, {run->start_ns - issue->time_ns});
      by_handler[handler].run_time += run->end_ns().value_or(run->start_ns) - run->start_ns;
    });
    latencies.flush();
    scan::Crew& crew = scanner_.crew();
    latencies_.gather(crew);
    traffic.notes = oddities.notes(crew);
    for (const Volumes& theirs : crew.gather(std::move(volumes))) traffic.volumes += theirs;
    traffic.by_handler = rows(crew.gather(std::move(by_handler)));
  }

  table::Batch rows(const std::vector<ByHandler>& by_rank) {
    const trace::Regions& regions = scanner_.archive().regions();
    std::map<std::optional<std::uint32_t>, HandlerTotals> by_name;
    std::map<std::optional<std::uint32_t>, scan::Spool<Latency>> latencies;
    for (const ByHandler& by_handler : by_rank) {
      for (const auto& [id, totals] : by_handler) {
        std::optional<std::uint32_t> name;
        if (id != match::no_index) name = scanner_.filter().name_of(regions.index_of({id}));
        by_name[name].volume += totals.volume;
        by_name[name].run_time += totals.run_time;
        std::ranges::move(latencies_.take({id, 0}).blocks,
                          std::back_inserter(latencies.try_emplace(name, scanner_.scratch()).first->second.blocks));
      }
    }
    table::Batch batch(handlers_schema(regions));
    for (const auto& [name, totals] :
         base::largest_first(std::move(by_name), [](const HandlerTotals& one) { return one.volume.messages; })) {
      batch.add_row(name, totals.volume.messages, latencies.at(name).size(), base::saturated(totals.volume.bytes),
                    base::saturated(totals.run_time));
      add_latencies(latencies.at(name), batch);
    }
    return batch;
  }

  const scan::Scanner& scanner_;
  const match::ActiveMatcher& matcher_;
  scan::Spools<Latency> latencies_;
};

}  // namespace

const ActiveTraffic& count_active_messages(scan::Scanner& scanner) { return scanner.shared<ActiveCounter>().traffic; }

}  // namespace otfmill::analysis
