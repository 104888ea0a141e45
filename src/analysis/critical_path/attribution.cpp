// The second scan of the critical path: which calls were running on its segments.

#include <algorithm>
#include <map>

#include "analysis/critical_path/critical_path.hpp"
#include "base/saturating_sum.hpp"
#include "base/sorted_entries.hpp"

namespace otfmill::analysis {
namespace {

constexpr std::string_view outside_any_call = "(outside any call)";

struct PathTimes {
  base::SaturatingSum on_path;
  base::SaturatingSum on_all_threads;
  base::SaturatingSum waiting;
};

struct PathScan {
  trace::Window window;
  /// By location: the path's segments, and the time up to which its pieces have come.
  std::vector<std::vector<trace::Window>> segments;
  std::vector<std::int64_t> reached;
};

/// Gives the time from each event to the next to the innermost open call.
class PathWorker final : public scan::ScanWorker {
 public:
  explicit PathWorker(PathScan& scan) : scan_(scan) {}

  void in_order(const scan::Piece& piece) override {
    if (piece.size() == 0) return;
    std::int64_t& reached = scan_.reached[piece.location->index];
    start_ = reached == INT64_MIN ? piece.times[0] : reached;
    reached = std::max(start_, piece.times.back());
  }

  void process(const scan::Piece& piece) override {
    if (piece.size() == 0 || !scan_.window.overlaps(start_, std::max(start_, piece.times.back()))) return;
    find_innermost(piece);
    const std::vector<trace::Window>& segments = scan_.segments[piece.location->index];
    std::int64_t from = std::clamp(start_, scan_.window.from, scan_.window.to);
    auto segment = std::partition_point(segments.begin(), segments.end(),
                                        [&](const trace::Window& earlier) { return earlier.to <= from; });
    for (std::size_t event = 0; event < piece.size(); ++event) {
      const std::int64_t to = std::clamp(piece.times[event], from, scan_.window.to);
      PathTimes& times = by_slot[innermost_[event]];
      times.on_all_threads.add(to - from);
      for (; segment != segments.end() && segment->from < to; ++segment) {
        times.on_path.add(std::min(to, segment->to) - std::max(from, segment->from));
        if (segment->to > to) break;
      }
      from = to;
    }
  }

  /// Slot 0 is for the time outside any call, and the regions follow.
  std::vector<PathTimes> by_slot;

 private:
  /// Finds the slot of the call that runs just before each event. It does not branch on the step, which is
  /// unpredictable.
  void find_innermost(const scan::Piece& piece) {
    stack_.resize(piece.open_before.size() + piece.size() + 2);
    innermost_.resize(piece.size());
    std::ptrdiff_t depth = 0;
    stack_[0] = 0;
    // A call whose Enter was lost to damage has no region.
    for (const scan::OpenCall& call : piece.open_before) stack_[++depth] = call.event == 0 ? 0 : call.region + 1;
    std::uint32_t highest = 0;
    for (std::size_t event = 0; event < piece.size(); ++event) {
      innermost_[event] = stack_[depth];
      highest = std::max(highest, stack_[depth]);
      stack_[depth + 1] = piece.regions[event] + 1;
      depth = std::max<std::ptrdiff_t>(depth + piece.steps[event], 0);
    }
    if (highest >= by_slot.size()) by_slot.resize(highest + 1);
  }

  PathScan& scan_;
  std::int64_t start_ = 0;
  format::Buffer<std::uint32_t> stack_;
  format::Buffer<std::uint32_t> innermost_;
};

std::map<std::string_view, PathTimes> sum_by_name(const trace::Regions& regions, const trace::Filter& filter,
                                                  const std::deque<PathWorker>& workers,
                                                  const std::vector<WaitState>& wait_states) {
  std::vector<PathTimes> waits_by_region(regions.defined().size());
  for (const WaitState& state : wait_states) {
    const std::int64_t start = std::max(state.start_ns, filter.window.from);
    const std::int64_t end = std::min(state.end_ns, filter.window.to);
    if (start < end && filter.locations[state.location] != 0) waits_by_region[state.region].waiting.add(end - start);
  }
  std::map<std::string_view, PathTimes> by_name;
  const auto add = [&](std::size_t region, const PathTimes& times) {
    if (!filter.regions.keeps(region)) return;
    PathTimes& sums = by_name[region == SIZE_MAX ? outside_any_call : regions.name(region)];
    sums.on_path.add(times.on_path.value);
    sums.on_all_threads.add(times.on_all_threads.value);
    sums.waiting.add(times.waiting.value);
  };
  for (std::size_t region = 0; region < waits_by_region.size(); ++region) add(region, waits_by_region[region]);
  for (const PathWorker& worker : workers) {
    for (std::size_t slot = 0; slot < worker.by_slot.size(); ++slot) add(slot - 1, worker.by_slot[slot]);
  }
  return by_name;
}

}  // namespace

table::Batch attribute_critical_path(const trace::Archive& archive, const ReadOptions& options,
                                     const match::MpiTraffic& traffic, const std::vector<WaitState>& wait_states,
                                     const std::vector<PathSegment>& path) {
  trace::Filter filter(archive, options.selection);
  const std::vector<std::uint8_t> eligible = path_threads(archive, traffic);
  for (std::size_t index = 0; index < eligible.size(); ++index) filter.locations[index] &= eligible[index];
  const auto threads = std::count(filter.locations.begin(), filter.locations.end(), 1);

  PathScan scan{filter.window, std::vector<std::vector<trace::Window>>(eligible.size()),
                std::vector<std::int64_t>(eligible.size(), INT64_MIN)};
  base::SaturatingSum length;
  for (const PathSegment& segment : path) {
    const trace::Window part{std::max(segment.start_ns, filter.window.from),
                             std::min(segment.end_ns, filter.window.to)};
    if (part.from >= part.to) continue;
    scan.segments[segment.location].push_back(part);
    length.add(part.to - part.from);
  }
  std::deque<PathWorker> workers;
  scan::scan_with(workers, scan::plan_scan(archive, filter, options.threads),
                  {.stacks = true, .progress = options.progress}, scan);

  using table::column;
  table::Batch batch(
      table::make_schema("critical_path", "The time that the critical path spends in each region.",
                         {column("name", ColumnType::text), column("path_ns", ColumnType::int64),
                          column("path_percent", ColumnType::float64), column("mean_ns", ColumnType::int64),
                          column("excess_ns", ColumnType::int64)}));
  const auto on_path = [](const PathTimes& times) { return times.on_path.value; };
  for (const auto& [name, times] :
       base::largest_first(sum_by_name(archive.regions(), filter, workers, wait_states), on_path)) {
    const std::int64_t time = times.on_path.value;
    if (time == 0) break;
    const std::int64_t mean = std::max<std::int64_t>(times.on_all_threads.value - times.waiting.value, 0) / threads;
    batch.add_row(name, time, 100 * static_cast<double>(time) / static_cast<double>(length.value), mean,
                  std::max<std::int64_t>(time - mean, 0));
  }
  return batch;
}

}  // namespace otfmill::analysis
