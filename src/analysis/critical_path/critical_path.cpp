#include "analysis/critical_path/critical_path.hpp"

#include <algorithm>

namespace otfmill::analysis {
namespace {

/// By process: its first thread that has events, or `no_index`.
std::vector<std::uint32_t> main_threads(const trace::Locations& locations, const match::MpiTraffic& traffic) {
  std::vector<std::uint32_t> threads(locations.size(), match::no_index);
  for (const trace::Location& location : locations) {
    if (!traffic.spans[location.index] || location.type == LocationType::accelerator_stream) continue;
    std::uint32_t& first = threads[location.process];
    first = std::min(first, location.index);
  }
  return threads;
}

/// Hands out each location's wait states from the last to the first. That none is used twice ends every walk, even
/// where wrong clocks make ranks seem to wait for each other in a circle.
class UnusedWaits {
 public:
  UnusedWaits(std::size_t locations, const std::vector<WaitState>& states) : states_(states), ends_(locations) {
    for (std::size_t index = 0; index < states.size(); ++index) ends_[states[index].location] = index + 1;
  }

  const WaitState* take_last_before(std::uint32_t location, std::int64_t time) {
    std::size_t& end = ends_[location];
    while (end > 0 && states_[end - 1].location == location) {
      if (states_[--end].start_ns < time) return &states_[end];
    }
    return nullptr;
  }

 private:
  const std::vector<WaitState>& states_;
  std::vector<std::size_t> ends_;
};

table::Batch list_segments(const trace::Archive& archive, const trace::Filter& filter,
                           const std::vector<PathSegment>& path) {
  using table::column;
  table::Batch batch(
      table::make_schema("path_segments", "Where the critical path runs.",
                         {column("location", ColumnType::uint64).in(table::Unit::id), table::rank_column("rank", ""),
                          table::time_column("start_ns", ""), table::time_column("end_ns", "")}));
  for (const PathSegment& segment : path) {
    const trace::Location& location = archive.locations()[segment.location];
    const std::int64_t start = std::max(segment.start_ns, filter.window.from);
    const std::int64_t end = std::min(segment.end_ns, filter.window.to);
    if (start < end && filter.locations[location.index] != 0)
      batch.add_row(location.id.value, location.rank, start, end);
  }
  return batch;
}

}  // namespace

std::vector<std::uint8_t> path_threads(const trace::Archive& archive, const match::MpiTraffic& traffic) {
  std::vector<std::uint8_t> marks(archive.locations().size());
  for (const match::MpiCall& call : traffic.calls) marks[call.location] = 1;
  for (const std::uint32_t thread : main_threads(archive.locations(), traffic)) {
    if (thread != match::no_index) marks[thread] = 1;
  }
  return marks;
}

// Walks back from the end of the run, and at the end of each wait goes over to the peer that was waited for.
std::vector<PathSegment> find_critical_path(const trace::Archive& archive, const match::MpiTraffic& traffic,
                                            const std::vector<WaitState>& wait_states) {
  const std::vector<std::uint8_t> eligible = path_threads(archive, traffic);
  const std::vector<std::uint32_t> main_thread_of = main_threads(archive.locations(), traffic);
  std::uint32_t location = match::no_index;
  std::int64_t time = INT64_MIN;
  for (std::uint32_t index = 0; index < eligible.size(); ++index) {
    if (eligible[index] == 0 || traffic.spans[index]->to <= time) continue;
    location = index;
    time = traffic.spans[index]->to;
  }

  std::vector<PathSegment> path;
  const auto walk_back_to = [&](std::int64_t start) {
    if (start >= time) return;
    if (path.empty() || path.back().location != location) path.push_back({.end_ns = time, .location = location});
    path.back().start_ns = time = start;
  };
  UnusedWaits unused(eligible.size(), wait_states);
  while (location != match::no_index) {
    if (const WaitState* wait = unused.take_last_before(location, time)) {
      walk_back_to(wait->end_ns);
      location = wait->peer;
      continue;
    }
    walk_back_to(traffic.spans[location]->from);
    // A thread's start had to wait for the main thread.
    const std::uint32_t main_thread = main_thread_of[archive.locations()[location].process];
    location = main_thread == location ? match::no_index : main_thread;
  }
  std::reverse(path.begin(), path.end());
  return path;
}

Start start_critical_path(const CriticalPathOptions& options) {
  return [options](scan::Scanner& scanner) -> Step {
    return
        [&scanner, &waits = scanner.shared<WaitStates>(), options, second = Step()]() mutable -> std::optional<Result> {
          if (second) return second();
          const std::vector<PathSegment> path = find_critical_path(scanner.archive(), waits.traffic(), waits.all());
          if (options.by == CriticalPathBy::segment)
            return Result{list_segments(scanner.archive(), scanner.filter(), path), waits.traffic().oddities};
          second = attribute_critical_path(scanner, waits, path);
          return std::nullopt;
        };
  };
}

Declaration declare_critical_path() {
  return {.name = "critical-path",
          .summary = "Show what to speed up so that the run gets shorter",
          .examples = {"run", "run --by segment -o path.csv"},
          .options = {{"by",
                       Option::Kind::value,
                       "The path's time in each region (default), or where it runs",
                       "",
                       {"name", "segment"}}},
          .configure =
              [](const Arguments& arguments) { return start_critical_path({arguments.choice<CriticalPathBy>("by")}); },
          .sections = {{"critical_path",
                        "Critical path",
                        "The chain of work, free of waiting, that sets the length of the run. Excess is how much "
                        "longer a function is on this path than in the mean process: what better balance could save.",
                        {{"critical_path"}}}}};
}

}  // namespace otfmill::analysis
