// Spells a report's contents as the JSON that page/data.js describes.

#include "view/report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "base/json.hpp"
#include "base/names_shown.hpp"
#include "trace/selection_text.hpp"
#include "view/page.hpp"
#include "view/report/report_json.hpp"

namespace otfmill::view {
namespace {

using base::Json;
using trace::Location;

/// With commas between them. Millions of numbers would each cost far more as a JSON value.
template <class Integer>
std::string packed(const std::vector<Integer>& numbers) {
  std::string text;
  for (const Integer number : numbers) {
    if (!text.empty()) text += ',';
    const fmt::format_int digits(number);
    text.append(digits.data(), digits.size());
  }
  return text;
}

Json column_json(const table::Batch& table, std::size_t column) {
  const ColumnType type = table.schema->columns[column].type;
  const table::Cells& cells = table.columns[column];
  Json json;
  Json values = Json::array();
  std::map<std::uint64_t, std::size_t> place_of_text;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (cells.is_null(row)) {
      values.push_back(nullptr);
    } else if (type == ColumnType::text) {
      const auto [text, is_new] = place_of_text.try_emplace(cells.cells[row], place_of_text.size());
      if (is_new) json["texts"].push_back(base::demangled(table.text(column, row)));
      values.push_back(text->second);
    } else if (type == ColumnType::float64) {
      values.push_back(cells.real(row));
    } else if (type == ColumnType::uint64) {
      values.push_back(cells.cells[row]);
    } else {
      values.push_back(cells.integer(row));
    }
  }
  json["values"] = std::move(values);
  return json;
}

Json table_json(const Excerpt& excerpt) {
  Json json = {{"rows", excerpt.table.rows()}, {"rowsOfWhole", excerpt.rows_of_whole}};
  for (std::size_t column = 0; column < excerpt.table.columns.size(); ++column) {
    json["columns"][excerpt.table.schema->columns[column].name] = column_json(excerpt.table, column);
  }
  return json;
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

Json anomalies_json(const trace::Findings& findings) {
  Json json = Json::array();
  std::uint8_t anomaly = 0;
  for (const auto& [name, meaning] : trace::anomaly_kinds()) {
    const std::uint64_t count = findings.count(trace::Anomaly{anomaly++});
    if (count != 0) json.push_back({{"name", name}, {"meaning", meaning}, {"count", count}});
  }
  return json;
}

/// The columns that have a title.
Json columns_json(const table::Schema& schema) {
  // In the order of `Unit`.
  constexpr std::array cell_kinds{"count", "rank",   "words", "duration", "seconds",  "size",
                                  "rate",  "joules", "watts", "percent",  "fraction", "ratio"};
  Json json = Json::array();
  for (const table::ColumnSchema& column : schema.columns) {
    const bool is_name = column.type == ColumnType::text && column.unit == table::Unit::none;
    if (!column.title.empty())
      json.push_back(
          {column.name, column.title, is_name ? "name" : cell_kinds.at(static_cast<std::size_t>(column.unit))});
  }
  return json;
}

Json sections_json(const Contents& contents) {
  Json json = Json::array();
  for (const analysis::Declaration& declaration : analysis::declarations()) {
    for (const analysis::ReportSection& section : declaration.sections) {
      Json tables = Json::array();
      for (const auto& [name, title, values] : section.tables) {
        if (!contents.tables.contains(name)) continue;
        const table::Schema& schema = *contents.tables.at(name).table.schema;
        tables.push_back(
            {{"name", name}, {"title", title}, {"main", schema.weight}, {"columns", columns_json(schema)}});
      }
      if (tables.empty()) continue;
      json.push_back({{"name", section.name},
                      {"title", section.title},
                      {"lead", section.lead},
                      {"tables", tables},
                      {"notes", base::texts_of(contents.notes.at(section.name))}});
    }
  }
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

Json report_json(const scan::Scanner& scanner, const Contents& contents) {
  const Selection& selection = scanner.selection();
  const trace::Archive& archive = scanner.archive();
  const trace::Findings& findings = scanner.report().findings;
  std::vector<std::string> other_arguments = trace::name_arguments(selection);
  if (archive.salvage()) other_arguments.emplace_back("--salvage");
  Json json = {{"trace", archive.path()},
               {"placeArguments", trace::place_arguments(selection)},
               {"otherArguments", other_arguments},
               {"isWindow", selection.from_ns || selection.to_ns},
               {"facts", facts_json(scanner, contents.found)},
               {"charts", charts_json(contents.charts, contents.found.span.from)},
               {"chartsLeftOut", contents.charts.left_out},
               {"tables", Json::object()},
               {"heatMaps", Json::object()},
               {"totals", contents.totals},
               {"sections", sections_json(contents)},
               {"findings", Json::array()},
               {"cautions", Json::array()},
               {"anomalies", anomalies_json(findings)},
               {"damage", Json::array()}};
  json["timeline"] = timeline_json(archive.locations(), contents.timeline, contents.found.span.from);
  json["timeline"].update(overlays_json(contents.timeline, scanner.filter().window, contents.arrows,
                                        contents.critical_path, contents.found.span.from));
  for (const auto& [name, excerpt] : contents.tables) json["tables"][name] = table_json(excerpt);
  for (const auto& [name, map] : contents.heat_maps) {
    json["heatMaps"][name] = {{"firstRank", map.first_rank},
                              {"lastRank", map.last_rank},
                              {"ranksPerCell", map.ranks_per_cell},
                              {"messages", map.messages},
                              {"bytes", map.bytes}};
  }
  for (const analysis::Finding& finding : contents.findings) {
    json["findings"].push_back({{"topic", finding.topic},
                                {"text", finding.text},
                                {"section", finding.section},
                                {"command", analysis::command_line(scanner, finding)}});
  }
  for (const auto& [kind, text] : scanner.notes()) {
    if (kind == base::Note::Kind::missing || kind == base::Note::Kind::distortion) json["cautions"].push_back(text);
  }
  for (const trace::Damage& damage : findings.damage) json["damage"].push_back(damage.message());
  return json;
}

Report make_report(const trace::Archive& archive, const ReadOptions& read) {
  scan::Scanner scanner(archive, analysis::analysed_part(archive, read));
  const Json json = report_json(scanner, read_contents(scanner));
  return {page_with(base::json_text(json)), scanner.warnings()};
}

}  // namespace otfmill::view
