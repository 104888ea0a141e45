#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "base/names_shown.hpp"
#include "trace/selection_text.hpp"
#include "view/report/report_json.hpp"

namespace otfmill::view {
namespace {

using base::Json;
using trace::Location;

/// With commas between them. Millions of numbers would each cost far more as a JSON value.
template <class Integer>
std::string packed(const std::vector<Integer>& numbers) {
  constexpr std::size_t longest = std::numeric_limits<Integer>::digits10 + 3;
  std::string text(numbers.size() * longest, ',');
  char* next = text.data();
  for (const Integer number : numbers) next = std::to_chars(next, next + longest, number).ptr + 1;
  return {text.data(), numbers.empty() ? next : next - 1};
}

Json calls_json(const std::vector<TimelineCall>& calls, std::int64_t origin) {
  std::vector<std::int64_t> numbers;
  std::int64_t previous = origin;
  for (const TimelineCall& call : calls) {
    numbers.insert(numbers.end(), {call.start - previous, call.end - call.start, call.depth, call.function});
    previous = call.start;
  }
  return packed(numbers);
}

/// Rounds the running sum, so that a full bin adds up to 100. A bin with any time in it gets at least 1.
Json shares_json(const Timeline& timeline, const TimelineRow& row) {
  const std::int64_t duration = timeline.span.to - timeline.span.from;
  const std::size_t functions = timeline.functions.size();
  std::vector<std::vector<int>> percents(functions);
  for (std::size_t bin = 0; bin < timeline.bins; ++bin) {
    const std::int64_t length = std::min(timeline.bin_ns, duration - static_cast<std::int64_t>(bin) * timeline.bin_ns);
    const double whole =
        static_cast<double>(std::max<std::int64_t>(1, length)) * static_cast<double>(row.locations.size());
    const std::span self(row.self_ns.data() + bin * functions, functions);
    const auto give = [&](std::size_t function, int percent) {
      percents[function].resize(timeline.bins);
      percents[function][bin] = percent;
    };
    double sum = 0;
    int given = 0;
    for (std::size_t function = 0; function < functions; ++function) {
      if (self[function] == 0) continue;
      sum += static_cast<double>(self[function]);
      const auto rounded = static_cast<int>(std::lround(std::min(1.0, sum / whole) * 100));
      if (rounded > given) give(function, rounded - std::exchange(given, rounded));
    }
    if (given == 0 && sum > 0) give(std::max_element(self.begin(), self.end()) - self.begin(), 1);
  }
  Json json = Json::array();
  for (const std::vector<int>& of_function : percents) json.push_back(packed(of_function));
  return json;
}

/// The command-line arguments that choose these locations, or else their ranks. They are in the order of display.
std::vector<std::string> row_arguments(std::span<const Location* const> locations) {
  Selection selection;
  const std::optional<std::uint32_t> first = locations.front()->rank;
  const std::optional<std::uint32_t> last = locations.back()->rank;
  if (first && last) {
    selection.ranks.push_back({*first, *last});
  } else {
    for (const Location* location : locations) selection.locations.push_back(std::to_string(location->id.value));
  }
  return trace::place_arguments(selection);
}

Json row_json(const trace::Locations& locations, const Timeline& timeline, const TimelineRow& row,
              std::int64_t origin) {
  const Location& first = *row.locations.front();
  const Location& last = *row.locations.back();
  Json json = {{"process", locations.process_label(first)},
               {"thread", locations.thread_label(first)},
               {"host", locations.host_name(first)},
               {"arguments", row_arguments(row.locations)}};
  if (row.locations.size() > 1) {
    const bool streams = first.type == LocationType::accelerator_stream;
    json["thread"] = fmt::format("{} {}", row.locations.size(), streams ? "GPU streams" : "threads");
    json["threads"] = {first.index, last.index};
    if (first.host != last.host) json["host"] = "";
  }
  if (first.process != last.process) {
    json["process"] = first.rank && last.rank
                          ? fmt::format("Ranks {}–{}", *first.rank, *last.rank)
                          : fmt::format("{} – {}", locations.process_label(first), locations.process_label(last));
  }
  if (timeline.bins == 0) {
    json["calls"] = calls_json(row.calls, origin);
  } else {
    json["shares"] = shares_json(timeline, row);
    json["starts"] = packed(row.starts);
  }
  return json;
}

Json facts_json(const scan::Scanner& scanner, const Survey& found) {
  const trace::Archive& archive = scanner.archive();
  std::map<std::string, std::uint64_t> counts = {{"processes", 0}, {"threads", 0}, {"streams", 0}, {"series", 0}};
  std::set<std::uint32_t> hosts;
  const Location* previous = nullptr;
  for (const Location* location : archive.locations().in_display_order()) {
    counts["series"] += std::ranges::count_if(found.states()[location->index].series, &Series::in_window);
    if (found.states()[location->index].slices == 0) continue;
    if (previous == nullptr || previous->process != location->process) ++counts["processes"];
    ++counts[location->type == LocationType::accelerator_stream ? "streams" : "threads"];
    hosts.insert(location->host);
    previous = location;
  }
  Json json = counts;
  json.update({{"hosts", hosts.size()},
               {"events", scanner.report().events},
               {"calls", found.calls},
               {"creator", archive.anchor().creator},
               {"originNs", std::to_string(found.span.from)},
               {"durationNs", found.span.to - found.span.from}});
  return json;
}

}  // namespace

Json timeline_json(const trace::Locations& locations, const Timeline& timeline, std::int64_t origin) {
  Json json = {{"binNs", timeline.bin_ns},         {"firstBinNs", timeline.span.from - origin},
               {"mostCalls", most_timeline_calls}, {"mostThreads", most_timeline_threads},
               {"functions", Json::array()},       {"rows", Json::array()}};
  for (const auto& [name, paradigm] : timeline.functions) {
    json["functions"].push_back(
        {{"name", name ? Json(base::demangled(*name)) : Json()}, {"paradigm", format::name_of(paradigm)}});
  }
  for (const TimelineRow& row : timeline.rows) json["rows"].push_back(row_json(locations, timeline, row, origin));
  json.update(overlays_json(timeline, {}, {}, {}, origin));
  return json;
}

Json overlays_json(const Timeline& timeline, trace::Window window, std::span<const Arrow> arrows,
                   std::span<const analysis::PathSegment> path, std::int64_t origin) {
  struct Lines {
    Json drawn = Json::array();
    std::size_t count = 0;
  };
  // Returns the line, if it is among those that may be drawn.
  const auto add = [&](Lines& lines, std::uint32_t from, std::int64_t start, std::uint32_t to,
                       std::int64_t end) -> Json* {
    const std::uint32_t from_row = timeline.row_of[from];
    const std::uint32_t to_row = timeline.row_of[to];
    if (std::max(from_row, to_row) == UINT32_MAX || !window.overlaps(std::min(start, end), std::max(start, end)))
      return nullptr;
    if (++lines.count > most_overlay_lines) return nullptr;
    return &lines.drawn.emplace_back(Json::array({from_row, start - origin, to_row, end - origin}));
  };
  Lines messages;
  for (const auto& [from, to, bytes, tag] : arrows) {
    Json* const line = add(messages, from.location, from.time_ns, to.location, to.time_ns);
    if (line == nullptr) continue;
    line->push_back(bytes);
    if (tag) line->push_back(*tag);
  }
  Lines segments;
  for (const analysis::PathSegment& part : path) add(segments, part.location, part.start, part.location, part.end);
  Json json;
  for (const auto& [name, lines] : {std::pair("messages", &messages), std::pair("criticalPath", &segments)}) {
    const bool too_many = lines->count > most_overlay_lines;
    json[name] = too_many ? Json::array() : std::move(lines->drawn);
    json[std::string(name) + "LeftOut"] = too_many ? lines->count : 0;
  }
  return json;
}

Json charts_json(const Charts& charts, std::int64_t origin) {
  Json json = Json::array();
  for (const Chart& chart : charts.shown) {
    Json curves = Json::array();
    for (const Curve& curve : chart.curves) {
      std::vector<std::int64_t> times = curve.times;
      for (std::int64_t& time : times) time -= origin;
      const std::string values = fmt::format("{:.6g}", fmt::join(curve.values, ","));
      curves.push_back({{"label", curve.label}, {"times", packed(times)}, {"values", values}});
    }
    json.push_back({{"member", chart.member},
                    {"name", chart.name},
                    {"unit", chart.unit},
                    {"isRate", chart.is_rate},
                    {"hasSteps", chart.has_steps},
                    {"isSensor", chart.is_sensor},
                    {"series", chart.series},
                    {"curves", std::move(curves)}});
  }
  return json;
}

Json pictures_json(const scan::Scanner& scanner, const Pictures& pictures) {
  const std::int64_t origin = pictures.found.span.from;
  Json json;
  json["facts"] = facts_json(scanner, pictures.found);
  json["charts"] = charts_json(pictures.charts, origin);
  json["chartsLeftOut"] = pictures.charts.left_out;
  json["timeline"] = timeline_json(scanner.archive().locations(), pictures.timeline, origin);
  json["timeline"].update(
      overlays_json(pictures.timeline, scanner.filter().window, pictures.arrows, pictures.critical_path, origin));
  return json;
}

}  // namespace otfmill::view
