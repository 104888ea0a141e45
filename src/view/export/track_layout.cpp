#include "view/export/track_layout.hpp"

#include <fmt/format.h>

#include <map>

namespace otfmill::view {
namespace {

struct CounterPlan {
  std::string name;
  std::string unit;
  LocationTracks::Counter* counter;
};

/// By the location that they are about, which need not be the one that recorded them.
std::vector<std::vector<CounterPlan>> plan_counters(const trace::Archive& archive, const Survey& found,
                                                    std::vector<LocationTracks>& locations) {
  std::vector<std::vector<CounterPlan>> plans(locations.size());
  for (const trace::Location* recorder : archive.locations().in_display_order()) {
    const std::vector<Series>& all = found.states()[recorder->index].series;
    std::vector<LocationTracks::Counter>& counters = locations[recorder->index].counters;
    counters.resize(all.size());
    for (std::size_t place = 0; place < all.size(); ++place) {
      const MetricMeaning meaning = meaning_of(archive, all[place].member);
      const bool has_intervals = meaning.timing != MetricMeaning::Timing::point;
      if (!all[place].in_window && !(has_intervals && found.is_known_in_window(all[place], meaning.timing))) continue;
      counters[place] = {.scale = meaning.scale, .timing = meaning.timing};
      const auto [subject, subject_name] = subject_of(archive, *recorder, all[place].metric());
      const std::string suffix = subject_name.empty() ? "" : " (" + subject_name + ")";
      plans[subject->index].push_back(
          {archive.members().name(all[place].member) + suffix, meaning.unit, &counters[place]});
    }
  }
  return plans;
}

}  // namespace

TrackLayout::TrackLayout(const trace::Archive& archive, const trace::Filter& filter, const Survey& found,
                         const FlowAnchors& anchors, const Copies* copies, bool with_counters)
    : locations(archive.locations().size()) {
  const trace::Regions& regions = archive.regions();
  for (std::size_t region = 0; region < regions.size(); ++region) {
    outline.names.push_back({(*regions.names())[filter.name_of(region)], format::name_of(regions[region].paradigm)});
  }
  sent_name = static_cast<std::uint32_t>(outline.names.size());
  received_name = sent_name + 1;
  outline.names.push_back({"message sent", "message"});
  outline.names.push_back({"message received", "message"});
  first_copy_name = received_name + 1;
  for (std::size_t direction = 0; copies != nullptr && direction < match::copy_directions; ++direction)
    outline.names.push_back({std::string(match::direction_names[direction]), "copy"});

  std::vector<bool> has_instants(locations.size());
  for (const FlowInstant& instant : anchors.instants()) has_instants[instant.location] = true;

  TrackId process = 0;
  const auto add = [&](Track::Kind kind, std::string name, std::string unit = "") {
    const auto id = static_cast<TrackId>(outline.tracks.size() + 1);
    if (kind == Track::Kind::process) process = id;
    outline.tracks.push_back({kind, id, process, std::move(name), std::move(unit)});
    return id;
  };
  std::vector<std::vector<CounterPlan>> counters(locations.size());
  if (with_counters) counters = plan_counters(archive, found, locations);
  const trace::Location* previous = nullptr;
  // Viewers merge the counters of one process that have the same name.
  std::map<std::string, int> uses_of_name;
  for (const trace::Location* location : archive.locations().in_display_order()) {
    const bool has_thread = found.states()[location->index].slices != 0 || has_instants[location->index];
    const std::size_t copy_lanes = copies != nullptr ? copies->lanes[location->index].size() : 0;
    if (!has_thread && copy_lanes == 0 && counters[location->index].empty()) continue;
    if (previous == nullptr || previous->process != location->process) {
      add(Track::Kind::process, archive.locations().process_label(*location));
      uses_of_name.clear();
    }
    previous = location;

    const std::string thread = archive.locations().thread_label(*location);
    if (has_thread) locations[location->index].thread = add(Track::Kind::thread, thread);
    for (std::size_t lane = 0; lane < copy_lanes; ++lane) {
      const std::string name = thread + " copies" + (lane > 0 ? fmt::format(" #{}", lane + 1) : "");
      locations[location->index].copy_lanes.push_back(add(Track::Kind::thread, name));
    }
    for (auto& [name, unit, counter] : counters[location->index]) {
      if (const int use = ++uses_of_name[name]; use > 1) name += fmt::format(" #{}", use);
      counter->track = add(Track::Kind::counter, name, unit);
    }
  }
}

}  // namespace otfmill::view
