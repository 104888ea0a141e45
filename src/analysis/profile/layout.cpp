#include "analysis/profile/layout.hpp"

#include <algorithm>

#include "base/key_index.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

ProfileLayout::ProfileLayout(const scan::Scanner& scanner, const ProfileSettings& options)
    : options(options), window(scanner.filter().window) {
  if (options.bins > max_bins) throw UsageError("a profile has at most " + base::counted(max_bins, "bin"));
  place_edges(scanner);
  group_locations(scanner.archive(), scanner.filter());
  if (!options.for_view) find_counters(scanner.archive(), scanner.filter());
}

void ProfileLayout::place_edges(const scan::Scanner& scanner) {
  if (options.bins == 0) {
    edges = {window.from, window.to};
    return;
  }
  const trace::Window span = scanner.find_span().value_or(trace::Window{0, 0});
  const std::int64_t from = window.from != trace::Window{}.from ? window.from : std::min(span.from, window.to);
  const std::int64_t to = window.to != trace::Window{}.to ? window.to : std::max(span.to, from);
  for (std::uint32_t bin = 0; bin <= options.bins; ++bin) {
    edges.push_back(static_cast<std::int64_t>(from + (trace::Int128{to} - from) * bin / options.bins));
  }
}

void ProfileLayout::group_locations(const trace::Archive& archive, const trace::Filter& filter) {
  selected_locations.resize(archive.locations().size());
  selected_threads.resize(archive.locations().size());
  for (const trace::Location& location : archive.locations()) {
    const std::uint32_t process = options.for_view ? 0 : location.process;
    const std::uint32_t group = options.by == ProfileBy::thread ? location.index : process;
    group_of.push_back(group);
    if (group == groups.size()) groups.push_back(&location);
    if (filter.locations[location.index] == 0) continue;
    ++selected_locations[group];
    selected_threads[group] += location.type != LocationType::metric ? 1 : 0;
  }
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
