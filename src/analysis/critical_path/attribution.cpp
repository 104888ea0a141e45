// The second pass of the critical path: which calls were running on its segments.
#include <algorithm>
#include <map>

#include "analysis/critical_path/critical_path.hpp"
#include "analysis/kept_names.hpp"
#include "base/sorted_entries.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {
namespace {

struct PathTimes {
  base::Int128 on_path = 0;
  base::Int128 working = 0;  ///< On all threads, without waiting.
};

/// By the code of a name.
struct TimesByName {
  std::vector<PathTimes> times;

  PathTimes& operator[](std::uint32_t name) {
    if (name >= times.size()) times.resize(name + 1);
    return times[name];
  }
  void merge(const TimesByName& other, const scan::Renumbering& theirs) {
    for (std::uint32_t name = 0; name < other.times.size(); ++name) {
      PathTimes& sums = (*this)[theirs.name(name)];
      sums = {sums.on_path + other.times[name].on_path, sums.working + other.times[name].working};
    }
  }
  static auto fields(auto& it) { return std::tie(it.times); }
};

class PathAttribution final : public scan::Merging<TimesByName> {
 public:
  PathAttribution(scan::Scanner& scanner, std::vector<scan::Reach> threads, const std::vector<PathSegment>& path)
      : Merging({{.window = scanner.filter().window, .owners = scan::OwnerDetail::frames}, std::move(threads)}),
        window_(scanner.filter().window),
        names_(scanner.shared<KeptNames>()),
        keeps_outside_(scanner.filter().regions.placeholders),
        segments_(needs.locations.size()) {
    for (const PathSegment& segment : path) {
      const trace::Window part = window_.within({segment.start_ns, segment.end_ns});
      std::vector<Segment>& own = segments_[segment.location];
      own.push_back({part, own.empty() ? 0 : own.back().before + own.back().time.length()});
      length += part.length();
    }
  }

  std::int64_t length = 0;

 private:
  struct Segment {
    trace::Window time;
    std::int64_t before;  ///< The path's time on this location until then.
  };

  void add(const scan::Piece& piece, TimesByName& by_name) const override {
    const auto& frames = piece.owners.frames;
    if (frames.empty() || !window_.overlaps(frames[0].begin, frames[0].end)) return;
    const std::vector<Segment>& segments = segments_[piece.location->index];
    const auto first_after = [&](auto from, std::int64_t time) {
      if (from == segments.end() || from->time.from > time) return from;
      return std::partition_point(from, segments.end(), [&](const Segment& one) { return one.time.from <= time; });
    };
    const auto path_until = [&](auto after, std::int64_t time) {
      return after == segments.begin() ? 0 : after[-1].before + std::min(time, after[-1].time.to) - after[-1].time.from;
    };
    const auto add_to = [&](std::uint32_t frame, std::int64_t on_path, std::int64_t working) {
      const std::uint32_t outside = keeps_outside_ ? names_.outside : KeptNames::dropped;
      const std::uint32_t name = frame == scan::Owners::outside ? outside : names_[frames[frame].region];
      if (name == KeptNames::dropped) return;
      PathTimes& times = by_name[name];
      times = {times.on_path + on_path, times.working + working};
    };
    auto next = segments.begin();
    for (std::uint32_t index = 0; index < frames.size(); ++index) {
      const trace::Window time = window_.within({frames[index].begin, frames[index].end});
      next = first_after(next, time.from);
      const std::int64_t on_path = path_until(first_after(next, time.to), time.to) - path_until(next, time.from);
      add_to(index, on_path, time.length());
      if (index > 0) add_to(frames[index].parent, -on_path, -time.length());
    }
  }

  trace::Window window_;
  const KeptNames& names_;
  bool keeps_outside_;
  std::vector<std::vector<Segment>> segments_;  ///< By location.
};

table::Batch path_rows(scan::Scanner& scanner, PathAttribution& attribution,
                       const std::vector<WaitState>& wait_states) {
  const std::vector<scan::Reach>& threads = attribution.needs.locations;
  const KeptNames& kept = scanner.shared<KeptNames>();
  TimesByName& times = attribution.result();
  for (const WaitState& state : wait_states) {
    if (threads[state.location] != scan::Reach::none && kept[state.region] != KeptNames::dropped)
      times[kept[state.region]].working -= scanner.filter().window.within({state.start_ns, state.end_ns}).length();
  }
  std::map<std::string_view, PathTimes> by_name;
  for (std::uint32_t name = 0; name < times.times.size(); ++name) {
    if (times[name].on_path > 0) by_name[(*scanner.archive().regions().names())[name]] = times[name];
  }
  using table::time_column;
  table::Batch batch(table::make_schema(
      {.name = "critical_path",
       .doc = "The time that the critical path spends in each region.",
       .columns =
           {table::column("name", ColumnType::text).titled("Function"),
            time_column("path_ns", "").titled("On the path"),
            table::column("path_percent", ColumnType::float64).in(table::Unit::percent).titled("Share"),
            time_column("mean_ns", "Its time without waiting in the mean process.").titled("In the mean process"),
            time_column("excess_ns", "What perfect balance would save.").titled("Excess")},
       .weight = "path_ns"}));
  for (const auto& [name, sums] : base::largest_first(by_name, [](const PathTimes& one) { return one.on_path; })) {
    const std::int64_t time = base::saturated(sums.on_path);
    const std::int64_t mean =
        base::saturated(std::max<base::Int128>(sums.working, 0) / std::ranges::count(threads, scan::Reach::selected));
    batch.add_row(name, time, 100 * static_cast<double>(time) / static_cast<double>(attribution.length), mean,
                  std::max<std::int64_t>(time - mean, 0));
  }
  return batch;
}

}  // namespace

Step attribute_critical_path(scan::Scanner& scanner, WaitStates& waits, const std::vector<PathSegment>& path) {
  std::vector<scan::Reach> threads = scan::only_selected(scanner.archive(), scanner.filter());
  const std::vector<std::uint8_t> eligible = path_threads(scanner.archive(), waits.traffic());
  for (std::size_t index = 0; index < threads.size(); ++index) {
    if (eligible[index] == 0) threads[index] = scan::Reach::none;
  }
  return [&scanner, &waits, &attribution = scanner.add<PathAttribution>(std::move(threads), path)] {
    return Result{path_rows(scanner, attribution, waits.all()), waits.traffic().oddities};
  };
}

}  // namespace otfmill::analysis
