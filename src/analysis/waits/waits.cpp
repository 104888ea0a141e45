#include "analysis/waits/waits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "analysis/kept_names.hpp"
#include "analysis/waits/causes.hpp"
#include "analysis/waits/paths.hpp"
#include "base/sorted_entries.hpp"
#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

using match::WaitPattern;
using table::column;

/// In the order of `WaitPattern`.
constexpr std::array<std::string_view, 11> pattern_names = {
    "late_sender",    "late_receiver", "wait_at_barrier",        "wait_at_nxn",
    "late_broadcast", "early_reduce",  "wait_at_thread_barrier", "lock_contention",
    "idle_thread",    "thread_join",   "wait_for_device"};

table::SchemaPtr waits_schema(const trace::Regions& regions, WaitsBy by) {
  using enum ColumnType;
  const auto pattern = column("pattern", text).in(table::Unit::words).titled("Pattern");
  const auto rank = table::rank_column("rank", "Who waited.").titled("Waiting rank");
  const auto process = column("process", text).titled("Process");
  const auto name = column("name", text).from(regions.names()).titled("Function");
  const auto count = column("count", int64).titled("Waits");
  const auto time = table::time_column("wait_ns", "").titled("Time");
  const auto share =
      column("share_percent", float64, "Of the run.").in(table::Unit::percent).titled("Share of the run");
  const auto peer = table::rank_column("peer", "Who was waited for.").titled("Rank waited for");
  // In the order of `WaitsBy`.
  const std::vector<std::vector<table::ColumnSchema>> columns{
      {pattern, column("location", uint64).in(table::Unit::id), rank, name, count, time, peer,
       column("peer_location", uint64).as(table::InText::hidden)},
      {rank, process, count, time, share},
      {pattern, name, count, time, share},
      {peer, count, time, share},
      {name, time, share, column("path", text)},
      {table::rank_column("rank", "Who caused it.").titled("Rank"), process, name, time, share}};
  return table::make_schema({.name = "waits",
                             .doc = "The time spent waiting for others.",
                             .columns = columns[static_cast<std::size_t>(by)],
                             .weight = "wait_ns"});
}

class WaitRows {
 public:
  WaitRows(const scan::Scanner& scanner, const match::Waits& waits, const WaitsSettings& settings)
      : archive_(scanner.archive()),
        waits_(waits),
        settings_(settings),
        choice_{scanner.filter(), settings.level},
        run_by_process_(archive_.locations().processes().size()),
        rows_(waits_schema(archive_.regions(), settings.by)),
        labels_(run_by_process_.size()) {
    const match::Matcher& matcher = waits.matcher;
    const bool all_threads = settings.level == WaitLevel::threads || settings.level == WaitLevel::all;
    const auto length = static_cast<double>(matcher.span().within(scanner.filter().window).length());
    for (const trace::Location& location : archive_.locations()) {
      const bool is_thread = matcher.facts()[location.index].span && location.type != LocationType::accelerator_stream;
      if (scanner.filter().locations[location.index] == 0 ||
          !(all_threads ? is_thread : matcher.is_lead_thread(location)))
        continue;
      run_by_process_[location.process] += length;
      run_ += length;
      ++threads_;
    }
    for (const match::Waits::Total& total : waits.totals) sum_ += choice_(total) ? total.time : 0;
  }

  Result totals() {
    const trace::Locations& locations = archive_.locations();
    std::map<Key, std::pair<std::int64_t, base::Int128>> sums;
    for (const match::Waits::Total& total : waits_.totals) {
      if (!choice_(total)) continue;
      auto& [count, time] = sums[key_of(total)];
      count += static_cast<std::int64_t>(total.count);
      time += total.time;
    }
    for (const auto& [key, sum] : base::largest_first(std::move(sums), [](const auto& one) { return one.second; })) {
      const auto [own, pattern, name, peer] = key;
      const std::string_view words = pattern_names[static_cast<std::size_t>(pattern)];
      const std::int64_t time = base::saturated(sum.second);
      switch (settings_.by) {
        case WaitsBy::rank:
          rows_.add_row(rank_of(own), label_of(own), sum.first, time, percent(time, run_by_process_[own]));
          break;
        case WaitsBy::pattern: rows_.add_row(words, name, sum.first, time, percent(time, run_)); break;
        case WaitsBy::peer: rows_.add_row(rank_of(peer), sum.first, time, percent(time, run_)); break;
        default:
          rows_.add_row(words, locations[own].id.value, locations[own].rank, name, sum.first, time,
                        locations[peer].rank, locations[peer].id.value);
      }
    }
    return result();
  }

  Result paths(const TimesByPath& found) {
    const base::Dictionary& texts = *archive_.regions().names();
    std::map<std::vector<std::string_view>, base::Int128> by_names;
    base::Int128 outside = sum_;
    for (std::uint32_t node = 0; node < found.sums.size(); ++node) {
      if (found.sums[node] == 0) continue;
      std::vector<std::string_view> names;
      for (std::uint32_t step = node; step != no_node; step = found.tree.parent(step))
        names.emplace_back(texts[found.tree.name(step)]);
      std::ranges::reverse(names);
      by_names[names] = found.sums[node];
      outside -= found.sums[node];
    }
    if (outside > 0) by_names[{outside_name}] = outside;
    for (const auto& [names, time] : base::largest_first(std::move(by_names), std::identity()))
      rows_.add_row(names.back(), base::saturated(time), percent(time, run_), fmt::to_string(fmt::join(names, " > ")));
    return result();
  }

  /// Rounds so that the rows add up to all waiting.
  Result causes(Causes found) {
    double exact = 0;
    base::Int128 given = 0;
    auto sorted = base::largest_first(std::move(found), std::identity());
    std::vector<base::Int128> times(sorted.size());
    for (std::size_t row = sorted.size(); row-- > 0;) {
      exact += sorted[row].second;
      given += times[row] = (row == 0 ? sum_ : static_cast<base::Int128>(std::round(exact))) - given;
    }
    for (std::size_t row = 0; row < sorted.size(); ++row) {
      const auto [process, name] = sorted[row].first;
      if (times[row] > 0)
        rows_.add_row(rank_of(process), label_of(process), name, base::saturated(times[row]),
                      percent(times[row], run_));
    }
    return result();
  }

 private:
  using Key = std::tuple<std::uint32_t, WaitPattern, std::uint32_t, std::uint32_t>;

  static double percent(base::Int128 time, double of) { return of > 0 ? 100 * static_cast<double>(time) / of : 0; }

  [[nodiscard]] std::optional<std::uint32_t> rank_of(std::uint32_t process) const {
    return archive_.locations().processes()[process].locations[0]->rank;
  }

  /// As a code of the column `process`.
  std::uint32_t label_of(std::uint32_t process) {
    const trace::Locations& locations = archive_.locations();
    std::optional<std::uint32_t>& label = labels_[process];
    if (!label) {
      label = rows_.schema->columns[rows_.schema->index_of("process")].dictionary->code_of(
          locations.process_label(*locations.processes()[process].locations[0]));
    }
    return *label;
  }

  [[nodiscard]] std::uint32_t name_of(std::uint32_t region) const {
    return region == match::no_index ? archive_.regions().names()->code_of(outside_name)
                                     : choice_.filter.name_of(region);
  }

  [[nodiscard]] Key key_of(const match::Waits::Total& total) const {
    switch (settings_.by) {
      case WaitsBy::rank: return {archive_.locations()[total.location].process, {}, 0, 0};
      case WaitsBy::pattern: return {0, total.pattern, name_of(total.region), 0};
      case WaitsBy::peer: return {0, {}, 0, archive_.locations()[total.peer].process};
      default: return {total.location, total.pattern, name_of(total.region), total.peer};
    }
  }

  Result result() {
    Result whole{std::move(rows_), waits_.notes};
    const auto is_for_device = [&](const match::Waits::Total& total) {
      return total.pattern == WaitPattern::wait_for_device && choice_(total);
    };
    if (std::ranges::any_of(waits_.totals, is_for_device))
      whole.notes.push_back(
          {NoteKind::assumption,
           "The trace does not say what a call waited for on a device. That is inferred from the times."});
    if (sum_ == 0) {
      whole.notes.push_back({NoteKind::no_data,
                             "No data: the selection has no waits of this --level. Those in MPI_Init, MPI_Finalize and "
                             "scans, and on files and windows, are not counted."});
    }
    if (settings_.with_sum && sum_ > 0) {
      whole.notes.push_back({NoteKind::remark, fmt::format("In all {} of waiting: {:.3g}% of the run on {}.",
                                                           base::duration_text(static_cast<double>(sum_)),
                                                           percent(sum_, run_), base::counted(threads_, "thread"))});
    }
    return whole;
  }

  const trace::Archive& archive_;
  const match::Waits& waits_;
  WaitsSettings settings_;
  WaitChoice choice_;
  /// The run's length, times the threads that could have waited.
  std::vector<double> run_by_process_;
  double run_ = 0;
  std::uint64_t threads_ = 0;
  base::Int128 sum_ = 0;
  table::Batch rows_;
  std::vector<std::optional<std::uint32_t>> labels_;  ///< By process.
};

Step start_second_pass(scan::Scanner& scanner, const match::Waits& waits, const WaitsSettings& settings) {
  const WaitChoice choice{scanner.filter(), settings.level};
  if (settings.by == WaitsBy::path) {
    return [&scanner, &waits, settings, &paths = scanner.add<WaitPaths>(waits, choice)] {
      return WaitRows(scanner, waits, settings).paths(paths.result());
    };
  }
  auto& historian = scanner.add<Historian>(waits);
  const auto causes = std::make_shared<Causes>();
  return after_next_pass([&scanner, &waits, &historian, settings, choice, causes]() -> Step {
    const bool& is_done = scanner.defer(3 * waits.by_location.bytes() + historian.efforts.bytes(), [&, choice, causes] {
      *causes = find_causes(scanner, waits, std::move(historian.efforts), choice);
    });
    return [&scanner, &waits, &is_done, settings, causes]() -> std::optional<Result> {
      if (!is_done) return std::nullopt;
      return WaitRows(scanner, waits, settings).causes(std::move(*causes));
    };
  });
}

}  // namespace

Start start_waits(const WaitsSettings& settings) {
  return [settings](scan::Scanner& scanner) -> Step {
    auto& waits = scanner.shared<match::Waits>();
    waits.matcher.want({.threads = settings.level != WaitLevel::mpi});
    if (settings.by < WaitsBy::path)
      return [&scanner, &waits, settings] { return WaitRows(scanner, waits, settings).totals(); };
    waits.keep_each();
    return after_next_pass([&scanner, &waits, settings] { return start_second_pass(scanner, waits, settings); });
  };
}

Declaration declare_waits() {
  using enum Option::Kind;
  return {
      .name = "waits",
      .summary = "Show who waits for whom, and what causes it",
      .examples = {"run", "run --by cause", "run --level all --by pattern", "run --ranks 0-3 --from 2s -o waits.csv"},
      .options = {{"by",
                   value,
                   "What to have a row for (default: pair)",
                   "",
                   {"pair", "rank", "pattern", "peer", "path", "cause"}},
                  {"level", value, "What is waited for (default: mpi)", "", {"mpi", "threads", "gpu", "all"}}},
      .configure =
          [](const Arguments& arguments) {
            return start_waits(
                {arguments.choice<WaitsBy>("by"), arguments.choice<WaitLevel>("level"), arguments.for_people()});
          },
      .sections = {{"waits",
                    "Waits",
                    "Time in MPI calls that could not go on because another rank had not yet begun its own. A cause is "
                    "where the delay began, whoever passed it on.",
                    {{"wait_causes", "By cause", {{"by", {"cause"}}}},
                     {"wait_patterns", "By pattern", {{"by", {"pattern"}}}},
                     {"wait_ranks", "By waiting rank", {{"by", {"rank"}}}},
                     {"waits", "Who waits for whom"}}},
                   {"local_waits",
                    "Threads and devices",
                    "Time in which threads wait for each other, or for a device.",
                    {{"thread_waits", "For threads", {{"by", {"pattern"}}, {"level", {"threads"}}}},
                     {"device_waits", "For devices", {{"by", {"pattern"}}, {"level", {"gpu"}}}}}}}};
}

}  // namespace otfmill::analysis
