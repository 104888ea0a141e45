#include "analysis/energy/sensor_readings.hpp"

#include <set>

namespace otfmill::analysis {
namespace {

std::vector<scan::Reach> with_neighbours(const trace::Archive& archive, const trace::Filter& filter) {
  std::set<std::uint32_t> hosts;
  for (const trace::Location& location : archive.locations()) {
    if (filter.locations[location.index] != 0) hosts.insert(location.host);
  }
  return scan::with_peers(archive, filter, [&](const trace::Location& location) {
    return location.type == LocationType::metric || hosts.contains(location.host);
  });
}

}  // namespace

/// A double cannot tell apart the values just below 2^64. As negative numbers they are exact, and rise through 0.
double reading_of(Value value) {
  constexpr std::uint64_t near_the_top = std::uint64_t{3} << 62;
  if (value.type == ValueType::uint64 && value.bits >= near_the_top) value.type = ValueType::int64;
  return value.to_double();
}

SeriesReader::SeriesReader(const scan::Scanner& scanner, trace::Choice wanted)
    : PerLocation(scanner.archive(), {{.samples = true}, with_neighbours(scanner.archive(), scanner.filter())}),
      locations_(scanner.archive().locations()),
      wanted_(std::move(wanted)) {
  needs.merged_everywhere = true;
}

void SeriesReader::in_order(const scan::Piece& piece) {
  RecordedSeries& recorded = state_of(piece);
  for (const scan::Sample& sample : piece.samples) {
    if (!wanted_.keeps(sample.member)) continue;
    const std::uint32_t number = recorded.keys.number_of({sample.metric, sample.member});
    if (number == recorded.series.size())
      recorded.series.push_back({.metric = {sample.metric}, .member = sample.member});
    Series& series = recorded.series[number];
    const double value = reading_of(sample.value());
    series.changes += value != (series.readings.empty() ? 0 : series.readings.back().value) ? 1 : 0;
    series.readings.push_back({piece.times[sample.event], value});
  }
}

std::vector<Series> SeriesReader::take() {
  std::vector<Series> all;
  for (const trace::Location& location : locations_) {
    for (Series& series : states()[location.index].series) all.emplace_back(std::move(series)).recorder = &location;
  }
  return all;
}

}  // namespace otfmill::analysis
