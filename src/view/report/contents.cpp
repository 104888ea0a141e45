#include "view/report/contents.hpp"

#include <numeric>

#include "analysis/comm.hpp"
#include "analysis/energy.hpp"
#include "analysis/profile.hpp"

namespace otfmill::view {
namespace {

using tables::Batch;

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

void add_profiles(const trace::Archive& archive, const ReadOptions& read, Contents& contents) {
  analysis::Result by_name = analysis::profile(archive, {}, read);
  add_table(contents, "profile", by_name.table, "self_ns", most_profile_rows);
  add_total(contents, "profile", by_name.table, "self_ns");
  contents.notes["profile"] = std::move(by_name.notes);
  contents.findings = std::move(by_name.findings);
  const analysis::Result by_path = analysis::profile(archive, {.by = ProfileBy::path}, read);
  add_table(contents, "paths", by_path.table, "inclusive_ns", most_flame_nodes);
}

void add_matrix(Contents& contents, const std::string& name, const Batch& matrix) {
  if (matrix.rows() == 0) return;
  add_table(contents, name, matrix, "bytes");
  add_total(contents, name, matrix, "messages");
  add_total(contents, name, matrix, "bytes");
  contents.heat_maps[name] = heat_map(matrix);
}

void add_waiting(const trace::Archive& archive, const ReadOptions& read, const trace::Filter& filter,
                 const tables::MpiTraffic& traffic, Contents& contents) {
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
  std::erase_if(contents.critical_path, [&](const analysis::PathSegment& segment) {
    return contents.timeline.row_of[segment.location] == UINT32_MAX ||
           !filter.window.overlaps(segment.start_ns, segment.end_ns);
  });
  if (contents.critical_path.size() > most_overlay_lines) contents.critical_path.clear();
}

void add_communication(const trace::Archive& archive, const ReadOptions& read, const trace::Filter& filter,
                       Contents& contents) {
  const bool draws_messages = contents.timeline.bins == 0;
  const tables::MpiTraffic traffic = tables::read_mpi_traffic(archive, read);
  add_matrix(contents, "messages", analysis::message_matrix(archive, filter, traffic));
  add_table(contents, "collectives", analysis::collectives_by_operation(filter, traffic), "time_ns");
  add_waiting(archive, read, filter, traffic, contents);
  contents.notes["messages"] = tables::describe_oddities(archive, traffic);
  if (draws_messages) add_arrows(traffic, {filter}, contents.arrows);

  if (tables::has_active_messages(archive)) {
    const tables::ActiveTraffic active = tables::read_active_traffic(archive, read);
    add_matrix(contents, "active_messages", analysis::message_matrix(archive, filter, active));
    add_table(contents, "handlers", analysis::latency_by_handler(archive, filter, active), "messages");
    contents.notes["active_messages"] = tables::describe_oddities(active);
    if (draws_messages) add_arrows(active, {filter}, contents.arrows);
  }
  std::erase_if(contents.arrows, [&](const Arrow& arrow) {
    const std::vector<std::uint32_t>& row_of = contents.timeline.row_of;
    return row_of[arrow.from.location] == UINT32_MAX || row_of[arrow.to.location] == UINT32_MAX;
  });
  if (contents.arrows.size() > most_overlay_lines) contents.arrows.clear();
}

void add_energy(const trace::Archive& archive, const ReadOptions& read, Contents& contents) {
  if (contents.charts.shown.empty() || !contents.charts.shown[0].is_sensor) return;
  analysis::Result energy = analysis::energy(archive, {}, read);
  add_table(contents, "energy", energy.table, "joules");
  contents.notes["energy"] = std::move(energy.notes);
}

}  // namespace

Contents read_contents(const trace::Archive& archive, const ReadOptions& read) {
  const trace::ScanPlan plan = trace::plan_scan(archive, trace::Filter(archive, read.selection), read.threads);
  Contents contents{.found = survey(plan, read)};
  contents.timeline = read_timeline(plan, read, contents.found);
  contents.charts = read_charts(plan, read, contents.found);
  add_profiles(archive, read, contents);
  add_communication(archive, read, plan.filter, contents);
  add_energy(archive, read, contents);
  return contents;
}

}  // namespace otfmill::view
