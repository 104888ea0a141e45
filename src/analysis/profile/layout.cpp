#include "analysis/profile/layout.hpp"

#include <algorithm>

#include "base/key_index.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

ProfileLayout::ProfileLayout(const trace::Archive& archive, const trace::Filter& filter, const ProfileOptions& options,
                             trace::Window span)
    : options(options), window(filter.window) {
  if (options.bins > max_bins) throw UsageError("a profile has at most " + base::counted(max_bins, "bin"));
  place_edges(span);
  group_locations(archive, filter);
  find_counters(archive, filter);
}

void ProfileLayout::place_edges(trace::Window span) {
  if (options.bins == 0) {
    edges = {window.from, window.to};
    return;
  }
  const std::int64_t from = window.from != trace::Window{}.from ? window.from : std::min(span.from, window.to);
  const std::int64_t to = window.to != trace::Window{}.to ? window.to : std::max(span.to, from);
  for (std::uint32_t bin = 0; bin <= options.bins; ++bin) {
    edges.push_back(static_cast<std::int64_t>(from + (trace::Int128{to} - from) * bin / options.bins));
  }
}

void ProfileLayout::group_locations(const trace::Archive& archive, const trace::Filter& filter) {
  base::KeyIndex numbers;
  std::vector<std::uint8_t> selected(archive.locations().size());
  for (const trace::Location& location : archive.locations()) {
    // Some producers put several ranks into one location group.
    const base::KeyIndex::Key process{location.process_group.value, location.rank.value_or(0)};
    const std::uint32_t group = options.by == ProfileBy::thread ? location.index : numbers.number_of(process);
    group_of.push_back(group);
    if (group == groups.size()) groups.push_back(&location);
    if (filter.locations[location.index] != 0 && location.type != LocationType::metric) selected[group] = 1;
  }
  selected_groups = static_cast<std::uint32_t>(std::count(selected.begin(), selected.end(), 1));
}

void ProfileLayout::find_counters(const trace::Archive& archive, const trace::Filter& filter) {
  const trace::MetricMembers& catalog = archive.members();
  members.resize(catalog.defined().size());
  base::KeyIndex by_name;
  for (const auto& metric : archive.definitions().all<definition::MetricClass>()) {
    if (metric.metric_occurrence == MetricOccurrence::asynchronous) continue;
    for (const std::uint32_t index : catalog.of(metric.metric)) {
      const auto member = archive.definitions().find<definition::MetricMember>(catalog[index].id);
      if (!member || !filter.members.keeps(index)) continue;
      const MetricMode mode = member->metric_mode;
      const bool per_interval = mode == MetricMode::accumulated_last;
      if (!per_interval && mode != MetricMode::accumulated_start && mode != MetricMode::accumulated_point) continue;
      const std::uint32_t counter = by_name.number_of({catalog[index].name, 0});
      if (counter == counters.size()) counters.push_back({catalog.name(index)});
      counters[counter].integer &= !Value{member->value_type}.is_real();
      members[index] = {counter, per_interval};
    }
  }
}

}  // namespace otfmill::analysis
