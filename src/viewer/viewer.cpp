#include "viewer/viewer.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "view/page.hpp"
#include "view/report/report_json.hpp"

namespace otfmill::view {
namespace {

/// Bounds the messages that are held at once.
constexpr std::uint64_t most_bytes_of_nearby_events = 32 << 20;

ReadOptions kept_alive_by(ReadOptions read, const Turns::KeepAlive& keep_alive) {
  read.progress = [&keep_alive](const Progress& /*progress*/) { keep_alive(); };
  return read;
}

std::string tables_text(scan::Scanner& scanner) { return base::json_text(tables_json(scanner, read_tables(scanner))); }

}  // namespace

struct Viewer::Analyses {
  Analyses(const trace::Archive& archive, const ReadOptions& read)
      : scanner(archive, read),
        arrows(scanner.add<Arrows>()),
        path(scanner.shared<analysis::CriticalPath>()),
        json(tables_text(scanner)) {}

  scan::Scanner scanner;
  const Arrows& arrows;
  const analysis::CriticalPath& path;
  std::string json;
};

Viewer::Viewer(const trace::Archive& archive, ReadOptions read)
    : archive_(archive),
      read_(analysis::analysed_part(archive, std::move(read))),
      stamps_(archive),
      overview_(archive, read_) {
  const scan::Scanner& scanner = overview_.scanner();
  base::Json json = tables_json(scanner, {});
  json.update(pictures_json(scanner, {overview_.found(), overview_.timeline_for(scanner.filter(), [] {})}));
  json["isServed"] = true;
  page_ = served_page_with(base::json_text(json));
  analyses_ = std::async(std::launch::async, [this] { return analyse(); });
}

std::shared_ptr<const Viewer::Analyses> Viewer::analyse() const {
  // Zooming comes first. On Linux this concerns only this thread, and those that it starts.
  constexpr int lowest_priority = 19;
  ::setpriority(PRIO_PROCESS, ::gettid(), lowest_priority);
  std::shared_ptr<const Analyses> made;
  std::ignore = unless_changed(overview_.scanner().filter(), [&] {
    made = std::make_shared<Analyses>(archive_, read_);
    return "";
  });
  return made;
}

trace::Filter Viewer::filter_for(const Sight& sight) const {
  const trace::Locations& locations = archive_.locations();
  trace::Filter filter = overview_.scanner().filter();
  const trace::Window run = overview_.found().span;
  filter.window = {std::min(std::max(sight.window.from, run.from), run.to),
                   std::min(std::max(sight.window.to, run.from), run.to)};
  const trace::Filter of_ranks(archive_, {.ranks = sight.ranks});
  if (sight.threads && std::max(sight.threads->first, sight.threads->second) >= locations.size())
    throw UsageError("the trace has no such threads");
  for (const trace::Location& location : locations) {
    const bool is_left_out = sight.threads && overview_.found().states()[location.index].slices > 0 &&
                             (shares_rows_before(location, locations[sight.threads->first]) ||
                              shares_rows_before(locations[sight.threads->second], location));
    if (is_left_out || of_ranks.locations[location.index] == 0) filter.locations[location.index] = 0;
  }
  return filter;
}

/// A change explains whatever went wrong in reading, and spoils whatever seemed to go right.
std::string Viewer::unless_changed(const trace::Filter& filter, const std::function<std::string()>& read) const {
  stamps_.check(filter);
  std::string answer;
  try {
    answer = read();
  } catch (const Error&) {
    stamps_.check(filter);
    throw;
  }
  stamps_.check(filter);
  return answer;
}

std::string Viewer::timeline(const Sight& sight, const KeepAlive& keep_alive) const {
  const trace::Filter filter = filter_for(sight);
  return unless_changed(filter, [&] {
    const Timeline timeline = overview_.timeline_for(filter, keep_alive);
    return base::json_text(timeline_json(archive_.locations(), timeline, overview_.found().span.from));
  });
}

std::string Viewer::charts(const Sight& sight, const KeepAlive& keep_alive) const {
  const trace::Filter filter = filter_for(sight);
  return unless_changed(filter, [&] {
    scan::Scanner scanner(archive_, kept_alive_by(read_, keep_alive), filter);
    Charts charts;
    read_charts(scanner, overview_.found(), charts);
    scanner.scan();
    return base::json_text(
        {{"charts", charts_json(charts, overview_.found().span.from)}, {"chartsLeftOut", charts.left_out}});
  });
}

bool Viewer::has_analyses() const { return analyses_.wait_for(std::chrono::seconds(1)) == std::future_status::ready; }

std::string Viewer::analyses() const { return analyses_.get()->json; }

std::string Viewer::analyses(const Sight& sight, const KeepAlive& keep_alive) const {
  analyses_.wait();
  return unless_changed(overview_.scanner().filter(), [&] {
    scan::Scanner scanner(archive_, kept_alive_by(read_, keep_alive), filter_for(sight));
    return tables_text(scanner);
  });
}

const std::vector<Arrow>& Viewer::arrows_near(const trace::Filter& filter, Bookmarks::Threads threads) {
  if (nearby_ && nearby_->filter.locations == filter.locations && nearby_->filter.window.contains(filter.window.from) &&
      nearby_->filter.window.contains(filter.window.to))
    return nearby_->arrows;
  const trace::Window run = overview_.found().span;
  trace::Filter wide = filter;
  for (std::int64_t margin = 1; wide.window != run && margin > 0; margin *= 2) {
    const trace::Window wider{filter.window.from - std::min(margin, filter.window.from - run.from),
                              filter.window.to + std::min(margin, run.to - filter.window.to)};
    if (overview_.bookmarks().bytes_within(threads, wider) > most_bytes_of_nearby_events) break;
    wide.window = wider;
  }
  nearby_.reset();
  return nearby_.emplace(wide, analyses_.get()->arrows.under_way(wide)).arrows;
}

std::string Viewer::overlays(const Sight& sight, bool with_messages) {
  const trace::Filter filter = filter_for(sight);
  const Timeline rows = overview_.rows_for(filter);
  const std::vector<const trace::Location*> threads = rows.threads();
  std::span<const Arrow> arrows;
  if (with_messages) {
    if (overview_.bookmarks().bytes_within(threads, filter.window) > most_bytes_of_nearby_events)
      throw UsageError("the window holds too many events to look for its messages; zoom in");
    arrows = arrows_near(filter, threads);
  }
  return base::json_text(overlays_json(rows, filter.window, arrows,
                                       path_in_sight(analyses_.get()->path, filter.window, rows),
                                       overview_.found().span.from));
}

}  // namespace otfmill::view
