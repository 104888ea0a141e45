#include "analysis/critical_path/critical_path.hpp"

#include <algorithm>
#include <unordered_map>

namespace otfmill::analysis {
namespace {

/// Hands out each location's waits from the last to the first. That none is used twice ends every walk, even where
/// wrong clocks make ranks seem to wait for each other in a circle.
class UnusedWaits {
 public:
  explicit UnusedWaits(const match::Waits& waits) : waits_(waits.by_location) {}

  std::optional<match::Wait> take_last_before(std::uint32_t location, std::int64_t time) {
    if (!readers_.contains(location)) readers_.try_emplace(location, waits_.at({location, 0}), true);
    for (auto& reader = readers_.at(location); reader.peek() != nullptr;) {
      const match::Wait wait = *reader.peek();
      reader.pop();
      if (wait.start < time && wait.start < wait.end) return wait;
    }
    return std::nullopt;
  }

 private:
  const scan::Spools<match::Wait>& waits_;
  std::unordered_map<std::uint32_t, scan::Spool<match::Wait>::Reader> readers_;
};

table::Batch list_segments(const trace::Archive& archive, const trace::Filter& filter, const CriticalPath& path) {
  using table::column;
  table::Batch batch(
      table::make_schema("path_segments", "Where the critical path runs.",
                         {column("location", ColumnType::uint64).in(table::Unit::id), table::rank_column("rank", ""),
                          table::time_column("start_ns", ""), table::time_column("end_ns", "")}));
  path.segments.all().each([&](const PathSegment& segment) {
    const trace::Location& location = archive.locations()[segment.location];
    const trace::Window time = filter.window.within({segment.start, segment.end});
    if (time.length() > 0 && filter.locations[location.index] != 0)
      batch.add_row(location.id.value, location.rank, time.from, time.to);
  });
  return batch;
}

}  // namespace

CriticalPath::CriticalPath(scan::Scanner& scanner)
    : waits(scanner.shared<match::Waits>().keep_each()), segments(scanner.scratch()) {
  scanner.add<scan::AfterPass>([this, &scanner] {
    scanner.scratch().begin_phase(waits.by_location.bytes());
    if (scanner.crew().leads()) walk(scanner);
    scanner.scratch().begin_phase(0);
  });
}

// Walks back from the end of the run, and at the end of each wait goes over to the peer that was waited for.
void CriticalPath::walk(const scan::Scanner& scanner) {
  const trace::Locations& locations = scanner.archive().locations();
  const match::Matcher& matcher = waits.matcher;
  std::uint32_t location = match::no_index;
  std::int64_t time = INT64_MIN;
  for (const trace::Location& thread : locations) {
    if (!matcher.is_lead_thread(thread) || matcher.facts()[thread.index].span->to <= time) continue;
    location = thread.index;
    time = matcher.facts()[location].span->to;
  }
  if (location == match::no_index) return;

  scan::Spools<PathSegment>::Writer out(segments);
  PathSegment open{time, time, location};
  const auto close = [&] {
    if (open.start < open.end) out.add({open.location, 0}, open);
    open = {time, time, location};
  };
  const auto walk_back_to = [&](std::int64_t start) {
    if (start >= time) return;
    if (open.location != location) close();
    open.start = time = start;
  };
  for (UnusedWaits unused(waits);;) {
    if (const auto wait = unused.take_last_before(location, time)) {
      walk_back_to(wait->end);
      location = wait->peer;
      continue;
    }
    walk_back_to(matcher.facts()[location].span->from);
    // A thread's start had to wait for the main thread.
    const std::uint32_t main_thread = matcher.main_threads()[locations[location].process];
    if (main_thread == location || main_thread == match::no_index) break;
    location = main_thread;
  }
  late_start = {std::min(matcher.span().from, time), time, location};
  walk_back_to(late_start.start);
  close();
  out.flush();
}

Start start_critical_path(const CriticalPathOptions& options) {
  return [options](scan::Scanner& scanner) -> Step {
    const CriticalPath& path = scanner.shared<CriticalPath>();
    if (options.by == CriticalPathBy::name)
      return after_next_pass([&] { return attribute_critical_path(scanner, path); });
    return [&] { return Result{list_segments(scanner.archive(), scanner.filter(), path), path.waits.notes}; };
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
