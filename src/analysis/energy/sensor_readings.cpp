#include "analysis/energy/sensor_readings.hpp"

#include "base/key_index.hpp"
#include "scan/scan.hpp"

namespace otfmill::analysis {
namespace {

struct RecordedSeries {
  base::KeyIndex keys;  ///< A metric and a member.
  std::vector<Series> series;
};

/// A double cannot tell apart the values just below 2^64. As negative numbers they are exact, and rise through 0.
double reading_of(Value value) {
  constexpr std::uint64_t near_the_top = std::uint64_t{3} << 62;
  if (value.type == ValueType::uint64 && value.bits >= near_the_top) value.type = ValueType::int64;
  return value.to_double();
}

class SeriesWorker : public scan::ScanWorker {
 public:
  SeriesWorker(const trace::Choice& wanted, std::vector<RecordedSeries>& by_location)
      : wanted_(wanted), by_location_(by_location) {}

  void in_order(const scan::Piece& piece) override {
    RecordedSeries& recorded = by_location_[piece.location->index];
    for (const scan::Sample& sample : piece.samples) {
      if (!wanted_.keeps(sample.member)) continue;
      const std::uint32_t number = recorded.keys.number_of({sample.metric, sample.member});
      if (number == recorded.series.size()) recorded.series.push_back({piece.location, {sample.metric}, sample.member});
      Series& series = recorded.series[number];
      const double value = reading_of(sample.value());
      series.changes += value != (series.readings.empty() ? 0 : series.readings.back().value) ? 1 : 0;
      series.readings.push_back({piece.times[sample.event], value});
    }
  }

 private:
  const trace::Choice& wanted_;
  std::vector<RecordedSeries>& by_location_;
};

}  // namespace

SensorReadings read_series(const scan::ScanPlan& plan, const trace::Choice& wanted,
                           const std::function<void(const Progress&)>& progress) {
  std::vector<RecordedSeries> by_location(plan.archive.locations().size());
  std::deque<SeriesWorker> workers;
  scan::ScanOptions options;
  options.progress = progress;
  SensorReadings read{{}, scan::scan_with(workers, plan, options, wanted, by_location).findings};
  for (RecordedSeries& recorded : by_location) {
    for (Series& series : recorded.series) read.series.push_back(std::move(series));
  }
  return read;
}

}  // namespace otfmill::analysis
