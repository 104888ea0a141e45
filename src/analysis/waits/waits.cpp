#include "analysis/waits/waits.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <tuple>

#include "base/sorted_entries.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {
namespace {

using match::CollectivePart;
using match::MpiCall;
using match::no_index;

/// In the order of `WaitPattern`.
constexpr std::array<std::string_view, 6> pattern_names = {"late_sender", "late_receiver",  "wait_at_barrier",
                                                           "wait_at_nxn", "late_broadcast", "early_reduce"};

std::optional<WaitPattern> pattern_of(CollectiveOp operation) {
  switch (operation) {
    case CollectiveOp::barrier: return WaitPattern::wait_at_barrier;
    case CollectiveOp::bcast:
    case CollectiveOp::scatter:
    case CollectiveOp::scatterv: return WaitPattern::late_broadcast;
    case CollectiveOp::gather:
    case CollectiveOp::gatherv:
    case CollectiveOp::reduce: return WaitPattern::early_reduce;
    case CollectiveOp::scan:
    case CollectiveOp::exscan: return std::nullopt;
    default: return match::is_management(operation) ? WaitPattern::management : WaitPattern::wait_at_nxn;
  }
}

/// By region: whether it is a call that only looks at requests, and never waits for them.
std::vector<bool> polling_regions(const trace::Regions& regions) {
  std::vector<bool> polls;
  for (std::size_t index = 0; index < regions.defined().size(); ++index) {
    const std::string name = match::mpi_function_name(regions.name(index));
    polls.push_back(name.starts_with("mpi_test") || name.starts_with("mpi_request_"));
  }
  return polls;
}

class WaitFinder {
 public:
  WaitFinder(const trace::Archive& archive, const match::MpiTraffic& traffic)
      : archive_(archive), traffic_(traffic), polls_(polling_regions(archive.regions())) {}

  void add_message(const match::MessageEnd& send, const match::MessageEnd& receive) {
    consider(receive.completing_call, send.posting_call, WaitPattern::late_sender);
    if (send.completing_call != no_index)
      consider(send.completing_call, receive.posting_call, WaitPattern::late_receiver);
  }

  void add_collective(std::span<const CollectivePart> parts) {
    const std::optional<WaitPattern> pattern = pattern_of(parts[0].operation);
    if (!pattern) return;
    // In an inter-communicator each group waits for the other one.
    const bool inter = archive_.communicators().is_inter(parts[0].communicator);
    std::array<std::uint32_t, 2> latest_by_group = {no_index, no_index};
    std::uint32_t root = no_index;
    for (const CollectivePart& part : parts) {
      keep_latest(part.posting_call, latest_by_group[group_of(part)]);
      if (is_root(part)) root = part.posting_call;
    }
    for (const CollectivePart& part : parts) {
      const std::uint32_t latest = latest_by_group[inter ? 1 - group_of(part) : 0];
      if (pattern == WaitPattern::late_broadcast) {
        if (part.peer != no_index) consider(part.completing_call, root, *pattern);
      } else if (pattern != WaitPattern::early_reduce || is_root(part)) {
        consider(part.completing_call, latest, *pattern);
      }
    }
  }

  /// For MPI_Init and MPI_Finalize, which have no records.
  void add_meeting(std::span<const std::uint32_t> calls) {
    std::uint32_t latest = no_index;
    for (const std::uint32_t call : calls) keep_latest(call, latest);
    for (const std::uint32_t call : calls) consider(call, latest, WaitPattern::management);
  }

  [[nodiscard]] std::vector<WaitState> wait_states() const {
    std::vector<WaitState> states;
    for (std::size_t index = 0; index < causes_.size(); ++index) {
      if (causes_[index].call == no_index) continue;
      const MpiCall& own = traffic_.calls[index];
      const MpiCall& awaited = traffic_.calls[causes_[index].call];
      states.push_back({own.start_ns, std::min(awaited.start_ns, own.end_ns), own.location, awaited.location,
                        own.region, causes_[index].pattern});
    }
    const auto earlier = [](const WaitState& a, const WaitState& b) {
      return std::tie(a.location, a.start_ns) < std::tie(b.location, b.start_ns);
    };
    if (!std::is_sorted(states.begin(), states.end(), earlier)) std::sort(states.begin(), states.end(), earlier);
    return states;
  }

 private:
  struct Cause {
    std::uint32_t call = no_index;
    WaitPattern pattern{};
  };

  [[nodiscard]] std::size_t group_of(const CollectivePart& part) const {
    return archive_.communicators().in_first_group(part.communicator, archive_.locations()[part.location]) ? 0 : 1;
  }

  [[nodiscard]] bool is_root(const CollectivePart& part) const {
    return part.peer != no_index &&
           archive_.locations()[part.peer].process == archive_.locations()[part.location].process;
  }

  void keep_latest(std::uint32_t call, std::uint32_t& latest) const {
    if (latest == no_index || traffic_.calls[call].start_ns > traffic_.calls[latest].start_ns) latest = call;
  }

  /// The call `waiting` may have had to wait for `awaited` to begin.
  void consider(std::uint32_t waiting, std::uint32_t awaited, WaitPattern pattern) {
    if (awaited == no_index) return;
    const MpiCall& own = traffic_.calls[waiting];
    const std::int64_t arrival = traffic_.calls[awaited].start_ns;
    if (std::min(arrival, own.end_ns) <= own.start_ns || polls_[own.region]) return;
    // These need not block at all, so one that had returned by then did not wait.
    const bool may_not_block = pattern == WaitPattern::late_receiver || pattern == WaitPattern::management;
    if (may_not_block && own.end_ns <= arrival) return;
    Cause& cause = causes_[waiting];
    if (cause.call != no_index) {
      const std::int64_t longest = traffic_.calls[cause.call].start_ns;
      if (arrival < longest || (arrival == longest && pattern >= cause.pattern)) return;
    }
    cause = {awaited, pattern};
  }

  const trace::Archive& archive_;
  const match::MpiTraffic& traffic_;
  std::vector<bool> polls_;
  /// By call.
  std::vector<Cause> causes_{traffic_.calls.size()};
};

struct WaitTotals {
  std::int64_t count = 0;
  base::Int128 time = 0;
};

std::vector<WaitState> find_wait_states(const trace::Archive& archive, const match::MpiTraffic& traffic) {
  WaitFinder finder(archive, traffic);
  for (const match::MessageEnd& send : traffic.sends) {
    if (send.partner != no_index) finder.add_message(send, traffic.receives[send.partner]);
  }
  for (const match::Collective& collective : traffic.collectives)
    finder.add_collective(
        std::span(traffic.collective_parts).subspan(collective.begin, collective.end - collective.begin));
  finder.add_meeting(traffic.initializations);
  finder.add_meeting(traffic.finalizations);
  return finder.wait_states();
}

table::SchemaPtr waits_schema(const trace::Regions& regions, WaitsBy by) {
  using enum ColumnType;
  using table::column;
  std::vector columns{column("pattern", text).in(table::Unit::words).titled("Pattern"),
                      column("location", uint64).in(table::Unit::id),
                      table::rank_column("rank", "Who waited.").titled("Waiting rank"),
                      column("name", text).from(regions.names()).titled("Function"),
                      column("count", int64).titled("Waits"),
                      table::time_column("wait_ns", "").titled("Time"),
                      table::rank_column("peer", "Who was waited for.").titled("Rank waited for"),
                      column("peer_location", uint64).as(table::InText::hidden)};
  if (by == WaitsBy::pattern) columns = {columns[0], columns[3], columns[4], columns[5]};
  if (by == WaitsBy::peer) columns = {columns[6], columns[4], columns[5]};
  return table::make_schema({.name = "waits",
                             .doc = "The time that MPI calls spent waiting for other ranks.",
                             .columns = columns,
                             .weight = "wait_ns"});
}

table::Batch sum_waits(const trace::Archive& archive, const trace::Filter& filter,
                       const std::vector<WaitState>& wait_states, WaitsBy by) {
  const trace::Locations& locations = archive.locations();
  std::map<std::tuple<std::uint32_t, WaitPattern, std::uint32_t, std::uint32_t>, WaitTotals> sums;
  for (const WaitState& state : wait_states) {
    const std::int64_t time = filter.window.within({state.start_ns, state.end_ns}).length();
    if (state.pattern == WaitPattern::management || time == 0) continue;
    if (filter.locations[state.location] == 0 || !filter.regions.keeps(state.region)) continue;
    const std::uint32_t name = archive.regions()[state.region].name;
    WaitTotals& totals =
        by == WaitsBy::pair ? sums[{state.location, state.pattern, name, state.peer}]
        : by == WaitsBy::pattern
            ? sums[{0, state.pattern, name, 0}]
            : sums[{0, {}, 0, locations.processes()[locations[state.peer].process].locations[0]->index}];
    ++totals.count;
    totals.time += time;
  }
  table::Batch batch(waits_schema(archive.regions(), by));
  for (const auto& [key, totals] :
       base::largest_first(std::move(sums), [](const WaitTotals& one) { return one.time; })) {
    const auto [own, pattern, name, peer] = key;
    const std::string_view words = pattern_names[static_cast<std::size_t>(pattern)];
    const std::int64_t time = base::saturated(totals.time);
    if (by == WaitsBy::pattern) batch.add_row(words, name, totals.count, time);
    if (by == WaitsBy::peer) batch.add_row(locations[peer].rank, totals.count, time);
    if (by == WaitsBy::pair)
      batch.add_row(words, locations[own].id.value, locations[own].rank, name, totals.count, time, locations[peer].rank,
                    locations[peer].id.value);
  }
  return batch;
}

}  // namespace

const std::vector<WaitState>& WaitStates::all() {
  if (!states_) states_ = find_wait_states(archive_, traffic());
  return *states_;
}

Start start_waits(WaitsBy by) {
  return [by](scan::Scanner& scanner) -> Step {
    return [&scanner, &states = scanner.shared<WaitStates>(), by] {
      return Result{sum_waits(scanner.archive(), scanner.filter(), states.all(), by), states.traffic().oddities};
    };
  };
}

Declaration declare_waits() {
  return {.name = "waits",
          .summary = "Show who waits for whom in MPI calls",
          .examples = {"run", "run --ranks 0-3 --from 2s -o waits.csv"},
          .options =
              {{"by", Option::Kind::value, "What to have a row for (default: pair)", "", {"pair", "pattern", "peer"}}},
          .configure = [](const Arguments& arguments) { return start_waits(arguments.choice<WaitsBy>("by")); },
          .sections = {{"waits",
                        "Waits",
                        "Time in MPI calls that could not go on because another rank had not yet begun its own.",
                        {{"wait_patterns", "By pattern", {{"by", {"pattern"}}}},
                         {"wait_causes", "By cause", {{"by", {"peer"}}}},
                         {"waits", "Who waits for whom"}}}}};
}

}  // namespace otfmill::analysis
