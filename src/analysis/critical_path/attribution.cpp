// The second pass of the critical path: which calls were running on its segments.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/critical_path/critical_path.hpp"
#include "analysis/kept_names.hpp"
#include "analysis/region_times.hpp"
#include "base/sorted_entries.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {
namespace {

struct PathTimes {
  base::Int128 on_path = 0;
  base::Int128 working = 0;  ///< Without waiting.

  void operator+=(const PathTimes& more) {
    on_path += more.on_path;
    working += more.working;
  }
};

/// In place of a location: all that are alone in their process. They need no mean over threads, so one sum serves them.
constexpr std::uint32_t lone_threads = match::no_index;

/// By location and region, which is `Owners::no_region` outside any call.
struct TimesByPlace {
  base::KeyIndex places;
  std::vector<PathTimes> times;
  RegionTimes of_piece;  ///< Room for the work on one piece.

  PathTimes& at(std::uint32_t location, std::uint32_t region) {
    const std::uint32_t place = places.number_of({location, region});
    if (place == times.size()) times.emplace_back();
    return times[place];
  }
  void merge(const TimesByPlace& other, const scan::Renumbering& theirs) {
    for (std::size_t place = 0; place < other.times.size(); ++place)
      at(other.places[place].first, theirs.region(other.places[place].second)) += other.times[place];
  }
  static auto fields(auto& it) { return std::tie(it.places, it.times); }
};

class PathAttribution final : public scan::Merging<TimesByPlace> {
 public:
  PathAttribution(const scan::Scanner& scanner, const CriticalPath& path)
      : Merging(
            {{.window = scanner.filter().window, .owners = scan::OwnerDetail::switches}, match::all_threads(scanner)}),
        scanner_(scanner),
        segments_(path.segments),
        waits_(path.waits.by_location) {
    std::ranges::replace(needs.locations, scan::Reach::peer, scan::Reach::none);
  }

  void prepare() override {
    segments_.send_to_readers(scanner_.crew());
    waits_.send_to_readers(scanner_.crew());
  }

 private:
  void add(const scan::Piece& piece, TimesByPlace& by_place) const override {
    if (piece.owners.frames.empty()) return;
    const scan::Frame& whole = piece.owners.frames[scan::Owners::outside];
    const trace::Window window = scanner_.filter().window;
    const trace::Location& location = *piece.location;
    const bool is_alone = location.type != LocationType::accelerator_stream &&
                          scanner_.archive().locations().processes()[location.process].locations.size() == 1;
    RegionTimes& times = by_place.of_piece;
    times.make_room(scanner_.archive().regions());
    const auto move_to = [&](base::Int128 PathTimes::*sum) {
      times.drain([&](std::uint32_t region, std::int64_t time) {
        by_place.at(is_alone ? lone_threads : location.index, region).*sum += time;
      });
    };

    scan::Stretches path(piece.owners);
    for (const PathSegment& segment : segments_.around({location.index, 0}, whole.begin, whole.end)) {
      path.skip_until(std::max(segment.start, window.from));
      times.add_until(path, std::min(segment.end, window.to));
    }
    move_to(&PathTimes::on_path);
    if (is_damaged_[location.process]) return;

    scan::Stretches work(piece.owners);
    work.skip_until(window.from);
    for (const match::Wait& wait : waits_.around({location.index, 0}, whole.begin, whole.end)) {
      times.add_until(work, std::min(wait.start, window.to));
      work.skip_until(wait.end);
    }
    times.add_until(work, window.to);
    move_to(&PathTimes::working);
  }

  const scan::Scanner& scanner_;
  scan::Spools<PathSegment> segments_;
  scan::Spools<match::Wait> waits_;
  std::vector<bool> is_damaged_ = scanner_.damaged_processes();
};

table::SchemaPtr path_schema() {
  using table::time_column;
  return table::make_schema(
      {.name = "critical_path",
       .doc = "The time that the critical path spends in each region.",
       .columns =
           {table::column("name", ColumnType::text).titled("Function"),
            time_column("path_ns", "").titled("On the path"),
            table::column("path_percent", ColumnType::float64).in(table::Unit::percent).titled("Share"),
            time_column("mean_ns", "Its time without waiting in the mean process.").titled("In the mean process"),
            time_column("excess_ns", "What perfect balance would save.").or_null().titled("Excess")},
       .weight = "path_ns"});
}

class PathRows {
 public:
  PathRows(scan::Scanner& scanner, const CriticalPath& path)
      : scanner_(scanner), path_(path), names_(scanner.shared<KeptNames>()), roles_(scanner.shared<match::Roles>()) {
    const trace::Window window = scanner.filter().window;
    length_ = static_cast<double>(path.waits.matcher.span().within(window).length());
    if (scanner.filter().regions.placeholders) add_late_starts();
    add_times_before_first_events();
  }

  void add(std::uint32_t location, std::uint32_t region, PathTimes times) {
    if (match::is_mpi(roles_[region])) in_mpi_ += times.on_path;
    if (region != scan::Owners::no_region) {
      if (names_[region] != KeptNames::dropped) by_thread_.at(location, names_[region]) += times;
    } else if (scanner_.filter().regions.placeholders) {
      by_thread_.at(location, texts_.code_of(name_outside_calls(location))) += times;
    }
  }

  [[nodiscard]] Result result() const {
    Result whole{table::Batch(path_schema()), path_.waits.notes};
    auto by_name = sum_processes();
    const auto& threads = path_.waits.matcher.facts();
    const bool is_known = path_.follows_waits() ||
                          std::ranges::count_if(threads, [](const auto& one) { return one.span.has_value(); }) <= 1;
    if (!is_known) {
      whole.notes.push_back({NoteKind::assumption,
                             "The trace shows no thread waiting for another, so there is nothing to follow: the path "
                             "is only the main thread that ends last."});
      if (2 * static_cast<double>(by_name[outside_name].on_path) > length_) return whole;
    }
    const std::int64_t processes = count_processes();
    for (const auto& [name, sums] : base::largest_first(by_name, [](const PathTimes& one) { return one.on_path; })) {
      const std::int64_t time = base::saturated(sums.on_path);
      const std::int64_t mean = base::saturated(sums.working / processes);
      if (time > 0)
        whole.table.add_row(name, time, 100 * static_cast<double>(time) / length_, mean,
                            table::only_if(is_known, std::max<std::int64_t>(time - mean, 0)));
    }
    if (const double share = 100 * static_cast<double>(in_mpi_) / length_; share >= 1) {
      whole.notes.push_back(
          {NoteKind::remark, fmt::format("{:.3g}% of the path is time in MPI that is not waiting for a peer: starting "
                                         "up, moving data, polling, or lacking a CPU.",
                                         share)});
    }
    return whole;
  }

 private:
  [[nodiscard]] std::string_view name_outside_calls(std::uint32_t location) const {
    if (location == lone_threads) return outside_name;
    if (scanner_.archive().locations()[location].type == LocationType::accelerator_stream)
      return "(on a device, outside kernels)";
    return is_worker_[location] ? fork_name : outside_name;
  }

  void add_late_starts() {
    const match::Matcher& matcher = path_.waits.matcher;
    const trace::Filter& filter = scanner_.filter();
    for (const std::uint32_t thread : matcher.main_threads()) {
      if (thread == match::no_index || filter.locations[thread] == 0) continue;
      PathTimes& times = by_thread_.at(thread, texts_.code_of(late_start_name));
      if (!is_damaged_[scanner_.archive().locations()[thread].process])
        times.working = filter.window.within({matcher.span().from, matcher.facts()[thread].span->from}).length();
      if (thread == path_.late_start.location)
        times.on_path = filter.window.within({path_.late_start.start, path_.late_start.end}).length();
    }
  }

  /// A worker or a device may be on the path from when it is given work, though no piece covers that time.
  void add_times_before_first_events() {
    const match::Matcher& matcher = path_.waits.matcher;
    for (const auto& [key, segments] : path_.segments.by_key) {
      const std::uint32_t location = key.first;
      const auto& life = matcher.facts()[location].span;
      if (!life || scanner_.filter().locations[location] == 0 ||
          matcher.main_threads()[scanner_.archive().locations()[location].process] == location)
        continue;
      const trace::Window before = scanner_.filter().window.within({INT64_MIN, life->from});
      for (const PathSegment& segment : segments.around(INT64_MIN, life->from)) {
        const std::int64_t time = before.within({segment.start, segment.end}).length();
        add(location, scan::Owners::no_region, {time, time});
      }
    }
  }

  [[nodiscard]] std::int64_t count_processes() const {
    const auto has_events = [&](const trace::Location* location) {
      return scanner_.filter().locations[location->index] != 0 && !is_damaged_[location->process] &&
             path_.waits.matcher.facts()[location->index].span;
    };
    return std::max<std::int64_t>(
        1, std::ranges::count_if(scanner_.archive().locations().processes(), [&](const auto& process) {
          return std::ranges::any_of(process.locations, has_events);
        }));
  }

  /// A process works in a region for the mean time of those of its threads that do.
  [[nodiscard]] std::map<std::string_view, PathTimes> sum_processes() const {
    TimesByPlace by_process;
    std::vector<int> threads;
    for (std::size_t place = 0; place < by_thread_.times.size(); ++place) {
      const auto [location, name] = by_thread_.places[place];
      const std::uint32_t process =
          location == lone_threads ? lone_threads : scanner_.archive().locations()[location].process;
      by_process.at(process, name) += by_thread_.times[place];
      threads.resize(by_process.times.size());
      threads[by_process.places.number_of_known({process, name})] += by_thread_.times[place].working > 0 ? 1 : 0;
    }
    TimesByPlace of_all;
    for (std::size_t place = 0; place < threads.size(); ++place) {
      const PathTimes& sums = by_process.times[place];
      of_all.at(0, by_process.places[place].second) += {sums.on_path, sums.working / std::max(threads[place], 1)};
    }
    std::map<std::string_view, PathTimes> by_name;
    for (std::size_t place = 0; place < of_all.times.size(); ++place)
      by_name[texts_[of_all.places[place].second]] = of_all.times[place];
    return by_name;
  }

  const scan::Scanner& scanner_;
  const CriticalPath& path_;
  const KeptNames& names_;
  const match::Roles& roles_;
  std::vector<bool> is_damaged_ = scanner_.damaged_processes();
  std::vector<bool> is_worker_ = path_.waits.workers();
  double length_;
  base::Int128 in_mpi_ = 0;
  base::Dictionary& texts_ = *scanner_.archive().regions().names();
  TimesByPlace by_thread_;  ///< With names in place of regions.
};

}  // namespace

Step attribute_critical_path(scan::Scanner& scanner, const CriticalPath& path) {
  return [&scanner, &path, &found = scanner.add<PathAttribution>(path).result()] {
    PathRows rows(scanner, path);
    for (std::size_t place = 0; place < found.times.size(); ++place)
      rows.add(found.places[place].first, found.places[place].second, found.times[place]);
    return rows.result();
  };
}

}  // namespace otfmill::analysis
