#include "analysis/critical_path/critical_path.hpp"

#include <algorithm>

namespace otfmill::analysis {
namespace {

/// By process: its first thread that has events, or `no_index`.
std::vector<std::uint32_t> main_threads(const trace::Locations& locations, const match::MpiTraffic& traffic) {
  std::vector<std::uint32_t> threads(locations.size(), match::no_index);
  for (const trace::Location& location : locations) {
    if (!traffic.spans[location.index] || location.type == LocationType::accelerator_stream) continue;
    std::uint32_t& first = threads[traffic.process_of[location.index]];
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
    const std::uint32_t main_thread = main_thread_of[traffic.process_of[location]];
    location = main_thread == location ? match::no_index : main_thread;
  }
  std::reverse(path.begin(), path.end());
  return path;
}

table::Batch list_segments(const trace::Archive& archive, const trace::Filter& filter,
                           const std::vector<PathSegment>& path) {
  using table::column;
  table::Batch batch(
      table::make_schema("path_segments", "Where the critical path runs.",
                         {column("location", ColumnType::uint64), column("rank", ColumnType::int64).or_null(),
                          column("start_ns", ColumnType::int64), column("end_ns", ColumnType::int64)}));
  for (const PathSegment& segment : path) {
    const trace::Location& location = archive.locations()[segment.location];
    const std::int64_t start = std::max(segment.start_ns, filter.window.from);
    const std::int64_t end = std::min(segment.end_ns, filter.window.to);
    if (start < end && filter.locations[location.index] != 0)
      batch.add_row(location.id.value, location.rank, start, end);
  }
  return batch;
}

Result critical_path(const trace::Archive& archive, const CriticalPathOptions& options, const ReadOptions& read) {
  const trace::Filter filter(archive, read.selection);
  const match::MpiTraffic traffic = match::read_mpi_traffic(archive, read);
  const std::vector<WaitState> wait_states = find_wait_states(archive, traffic);
  const std::vector<PathSegment> path = find_critical_path(archive, traffic, wait_states);
  return {options.by == CriticalPathBy::segment ? list_segments(archive, filter, path)
                                                : attribute_critical_path(archive, read, traffic, wait_states, path),
          traffic.report.findings, describe_oddities(archive, traffic)};
}

}  // namespace otfmill::analysis
