#include "view/export/track_layout.hpp"

#include <fmt/core.h>

#include <map>

#include "view/metric_meaning.hpp"

namespace otfmill::view {

TrackLayout::TrackLayout(const trace::Archive& archive, const Survey& found, const FlowAnchors& anchors,
                         bool with_counters)
    : locations(archive.locations().size()) {
  const trace::Regions& regions = archive.regions();
  for (std::size_t region = 0; region < regions.size(); ++region) {
    outline.names.push_back({regions.name(region), format::name_of(regions[region].paradigm)});
  }
  sent_name = static_cast<std::uint32_t>(outline.names.size());
  received_name = sent_name + 1;
  outline.names.push_back({"message sent", "message"});
  outline.names.push_back({"message received", "message"});

  std::vector<bool> has_instants(locations.size());
  for (const FlowInstant& instant : anchors.instants()) has_instants[instant.location] = true;

  TrackId process = 0;
  const auto add = [&](Track::Kind kind, std::string name, std::string unit = "") {
    const auto id = static_cast<TrackId>(outline.tracks.size() + 1);
    if (kind == Track::Kind::process) process = id;
    outline.tracks.push_back({kind, id, process, std::move(name), std::move(unit)});
    return id;
  };
  const trace::Location* previous = nullptr;
  // Viewers merge the counters of one process that have the same name.
  std::map<std::string, int> uses_of_name;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    const LocationSurvey& surveyed = found.states()[location->index];
    const bool has_thread = surveyed.slices != 0 || has_instants[location->index];
    if (!has_thread && (!with_counters || std::ranges::none_of(surveyed.series, &Series::in_window))) continue;
    if (previous == nullptr || previous->process != location->process) {
      add(Track::Kind::process, archive.locations().process_label(*location));
      uses_of_name.clear();
    }
    previous = location;

    const std::string thread = archive.locations().thread_label(*location);
    if (has_thread) locations[location->index].thread = add(Track::Kind::thread, thread);
    if (!with_counters) continue;
    for (const Series& series : surveyed.series) {
      if (!series.in_window) {
        locations[location->index].counters.emplace_back();
        continue;
      }
      const MetricMeaning meaning = meaning_of(archive, series.member);
      std::string name = archive.members().name(series.member);
      if (location->type != LocationType::metric) name += fmt::format(" ({})", thread);
      if (const int use = ++uses_of_name[name]; use > 1) name += fmt::format(" #{}", use);
      locations[location->index].counters.push_back({add(Track::Kind::counter, name, meaning.unit), meaning.scale});
    }
  }
}

}  // namespace otfmill::view
