#include "analysis/profile/layout.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

ProfileLayout::ProfileLayout(const scan::Scanner& scanner, const ProfileSettings& options)
    : options(options), window(scanner.filter().window), counters(scanner.archive(), scanner.filter().members) {
  if (options.bins > max_bins) throw UsageError("a profile has at most " + base::counted(max_bins, "bin"));
  place_edges(scanner);
  group_locations(scanner.archive(), scanner.filter());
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
    const std::uint32_t group = options.by == ProfileBy::thread ? location.index : location.process;
    group_of.push_back(group);
    if (group == groups.size()) groups.push_back(&location);
    if (filter.locations[location.index] == 0) continue;
    ++selected_locations[group];
    selected_threads[group] += location.type != LocationType::metric ? 1 : 0;
  }
}

}  // namespace otfmill::analysis
