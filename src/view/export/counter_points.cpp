#include "view/export/counter_points.hpp"

#include <algorithm>
#include <utility>

namespace otfmill::view {

CounterPoints::CounterPoints(const Survey& found, const TrackLayout& layout, const trace::Filter& filter)
    : found_(found), layout_(layout), filter_(filter), to_read_(filter.window), latest_(layout.locations.size()) {
  for (std::size_t location = 0; location < latest_.size(); ++location) {
    const std::vector<LocationTracks::Counter>& counters = layout.locations[location].counters;
    latest_[location].resize(counters.size());
    for (std::size_t place = 0; place < counters.size(); ++place) {
      if (counters[place].timing == MetricMeaning::Timing::point) continue;
      const trace::Window around = found.states()[location].series[place].around(filter.window);
      to_read_ = {std::min(to_read_.from, around.from), std::max(to_read_.to, around.to)};
    }
  }
}

void CounterPoints::add(const scan::Piece& piece, std::vector<CounterPoint>& points) {
  const std::uint32_t location = piece.location->index;
  if (latest_[location].empty()) return;
  for (const scan::Sample& sample : piece.samples) {
    if (!filter_.members.keeps(sample.member)) continue;
    const std::size_t place = found_.states()[location].place_of(sample);
    const auto [track, scale, timing] = layout_.locations[location].counters.at(place);
    if (track == 0) continue;
    const CounterPoint point{track, piece.times[sample.event], sample.value().to_double() * scale};
    if (timing == MetricMeaning::Timing::point) {
      if (filter_.window.contains(point.time)) points.push_back(point);
      continue;
    }
    const std::optional<CounterPoint> before = std::exchange(latest_[location][place], point);
    if (before && filter_.window.overlaps(before->time, point.time))
      points.push_back(
          {track, before->time, timing == MetricMeaning::Timing::since_last ? point.value : before->value});
  }
  if (piece.last) add_last_points(location, points);
}

void CounterPoints::add_last_points(std::uint32_t location, std::vector<CounterPoint>& points) const {
  for (const std::optional<CounterPoint>& last : latest_[location]) {
    if (last && last->time <= filter_.window.to) points.push_back(*last);
  }
}

}  // namespace otfmill::view
