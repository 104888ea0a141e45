#include "view/report/contents.hpp"

#include <numeric>

#include "analysis/comm/comm.hpp"
#include "analysis/energy/energy.hpp"
#include "analysis/profile/profile.hpp"
#include "view/report/flame.hpp"

namespace otfmill::view {
namespace {

using table::Batch;

constexpr std::size_t most_profile_rows = 5000;
constexpr std::size_t most_flame_nodes = 8000;
constexpr std::size_t most_table_rows = 1000;

void add_table(Contents& contents, const std::string& name, const Batch& table, const char* by,
               std::size_t most_rows = most_table_rows) {
  if (table.rows() == 0) return;
  contents.tables.emplace(name, largest_rows(table, by, most_rows));
}

void add_total(Contents& contents, const std::string& name, const Batch& table, const char* column) {
  const auto& cells = table[column].cells;
  contents.totals[name + "." + column] =
      static_cast<std::int64_t>(std::accumulate(cells.begin(), cells.end(), std::uint64_t{0}));
}

void add_profile(const analysis::Result& profile, Contents& contents) {
  add_table(contents, "profile", profile.table, "self_ns", most_profile_rows);
  add_total(contents, "profile", profile.table, "self_ns");
  add_total(contents, "profile", profile.table, "calls");
  contents.notes["profile"] = profile.notes;
  contents.findings = profile.findings;
}

void add_matrix(Contents& contents, const std::string& name, const Batch& matrix) {
  if (matrix.rows() == 0) return;
  add_table(contents, name, matrix, "bytes");
  add_total(contents, name, matrix, "messages");
  add_total(contents, name, matrix, "bytes");
  contents.heat_maps[name] = heat_map(matrix);
}

void add_waiting(const trace::Archive& archive, const ReadOptions& read, const trace::Filter& filter,
                 const match::MpiTraffic& traffic, Contents& contents) {
  const std::vector<analysis::WaitState> states = analysis::find_wait_states(archive, traffic);
  const Batch waits = analysis::sum_waits(archive, filter, states);
  add_table(contents, "waits", waits, "wait_ns");
  add_table(contents, "wait_patterns", sum_by(waits, {"pattern", "name"}, {"count", "wait_ns"}), "wait_ns");
  add_table(contents, "wait_causes", sum_by(waits, {"peer"}, {"count", "wait_ns"}), "wait_ns");
  add_total(contents, "waits", waits, "wait_ns");
  if (states.empty()) return;

  contents.critical_path = analysis::find_critical_path(archive, traffic, states);
  const Batch path = analysis::attribute_critical_path(archive, read, traffic, states, contents.critical_path);
  add_table(contents, "critical_path", path, "path_ns");
}

/// Returns the traffic's `spans`.
std::vector<std::optional<trace::Window>> add_communication(const trace::Archive& archive, const ReadOptions& read,
                                                            const trace::Filter& filter, Contents& contents) {
  const bool draws_messages = static_cast<std::uint64_t>(contents.totals["profile.calls"]) <= most_timeline_calls;
  match::MpiTraffic traffic = match::read_mpi_traffic(archive, read);
  add_matrix(contents, "messages", analysis::message_matrix(archive, filter, traffic));
  add_table(contents, "collectives", analysis::collectives_by_operation(filter, traffic), "time_ns");
  add_waiting(archive, read, filter, traffic, contents);
  contents.notes["messages"] = match::describe_oddities(archive, traffic);
  if (draws_messages) add_arrows(traffic, {filter}, contents.arrows);

  if (match::has_active_messages(archive)) {
    const match::ActiveTraffic active = match::read_active_traffic(archive, read);
    add_matrix(contents, "active_messages", analysis::message_matrix(archive, filter, active));
    add_table(contents, "handlers", analysis::latency_by_handler(archive, filter, active), "messages");
    contents.notes["active_messages"] = match::describe_oddities(active);
    if (draws_messages) add_arrows(active, {filter}, contents.arrows);
  }
  return std::move(traffic.spans);
}

void add_energy(const trace::Archive& archive, const ReadOptions& read, Contents& contents) {
  const auto has_samples = [](const LocationSurvey& location) { return !location.series.empty(); };
  if (std::none_of(contents.found.locations.begin(), contents.found.locations.end(), has_samples)) return;
  analysis::Result energy = analysis::energy(archive, {}, read);
  add_table(contents, "energy", energy.table, "joules");
  contents.notes["energy"] = std::move(energy.notes);
}

/// Keeps the lines that the timeline can draw.
void trim_overlays(trace::Window window, Contents& contents) {
  const auto has_row = [&](std::uint32_t location) { return contents.timeline.row_of[location] != UINT32_MAX; };
  std::erase_if(contents.critical_path, [&](const analysis::PathSegment& segment) {
    return !has_row(segment.location) || !window.overlaps(segment.start_ns, segment.end_ns);
  });
  if (contents.critical_path.size() > most_overlay_lines) contents.critical_path.clear();
  std::erase_if(contents.arrows,
                [&](const Arrow& arrow) { return !has_row(arrow.from.location) || !has_row(arrow.to.location); });
  if (contents.arrows.size() > most_overlay_lines || contents.timeline.bins != 0) contents.arrows.clear();
}

}  // namespace

Contents read_contents(const trace::Archive& archive, const ReadOptions& read) {
  const scan::ScanPlan plan = scan::plan_scan(archive, trace::Filter(archive, read.selection), read.threads);
  Contents contents;
  const analysis::Result profile = analysis::profile(archive, {}, read);
  add_profile(profile, contents);
  const auto spans = add_communication(archive, read, plan.filter, contents);

  TimelineReader timeline(plan, profile.table, spans);
  contents.found = survey(plan, read, {.tree = true, .make_worker = [&] { return timeline.make_worker(); }});
  contents.timeline = std::move(timeline).finish(contents.found);
  contents.tables.emplace("paths", widest_paths(contents.found.tree, archive.regions(), most_flame_nodes));
  contents.charts = read_charts(plan, read, contents.found);
  add_energy(archive, read, contents);
  trim_overlays(plan.filter.window, contents);
  return contents;
}

}  // namespace otfmill::view
