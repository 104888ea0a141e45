#include "view/survey.hpp"

#include <atomic>

namespace otfmill::view {
namespace {

class Surveyor : public trace::ScanWorker {
 public:
  Surveyor(const trace::Filter& filter, std::vector<LocationSurvey>& locations)
      : filter_(filter), locations_(locations) {}

  void in_order(const trace::Piece& piece) override {
    LocationSurvey& location = locations_[piece.location->index];
    for (const trace::Sample& sample : piece.samples) {
      if (!keeps_sample(filter_, piece, sample)) continue;
      const double value = sample.value().to_double();
      auto series = location.series.begin() + location.place_of(sample);
      if (series == location.series.end() || series->key != Series::key_of(sample)) {
        series = location.series.insert(
            series, Series{.key = Series::key_of(sample), .member = sample.member, .last_value = value});
      }
      series->rises |= value > series->last_value;
      series->falls |= value < series->last_value;
      series->last_value = value;
    }
  }

  void process(const trace::Piece& piece) override {
    const trace::Calls& calls = piece.calls;
    const trace::Window window = filter_.window;
    std::uint64_t kept = 0;
    for (std::size_t row = 0; row < calls.size(); ++row) {
      if (!window.overlaps(calls.start[row], calls.end[row])) continue;
      const std::uint32_t region = calls.region[row];
      if (region >= self_ns.size()) self_ns.resize(region + 1);
      const std::int64_t inside = std::min(calls.end[row], window.to) - std::max(calls.start[row], window.from);
      const std::int64_t whole = calls.end[row] - calls.start[row];
      std::int64_t self = calls.self[row];
      if (inside < whole && whole > 0) self = static_cast<std::int64_t>(trace::Int128{self} * inside / whole);
      self_ns[region] = self_ns[region].value_or(0) + self;
      ++kept;
    }
    std::atomic_ref(locations_[piece.location->index].calls).fetch_add(kept, std::memory_order_relaxed);
  }

  std::vector<std::optional<std::int64_t>> self_ns;

 private:
  const trace::Filter& filter_;
  std::vector<LocationSurvey>& locations_;
};

}  // namespace

trace::ScanOptions hiding_regions(const trace::Filter& filter, const ReadOptions& read) {
  return {.decoding = {.visible_regions = filter.regions}, .progress = read.progress};
}

Survey survey(const trace::ScanPlan& plan, const ReadOptions& read) {
  Survey found;
  found.locations.resize(plan.archive.locations().size());
  std::deque<Surveyor> workers;
  found.report = trace::scan_with(workers, plan, hiding_regions(plan.filter, read), plan.filter, found.locations);

  found.self_ns.resize(plan.archive.regions().size());
  for (const Surveyor& worker : workers) {
    for (std::size_t region = 0; region < worker.self_ns.size(); ++region) {
      if (worker.self_ns[region]) found.self_ns[region] = found.self_ns[region].value_or(0) + *worker.self_ns[region];
    }
  }
  for (const LocationSurvey& location : found.locations) found.calls += location.calls;
  if (const auto& events = found.report.span) {
    found.span.from = std::max(events->from, plan.filter.window.from);
    found.span.to = std::max(found.span.from, std::min(events->to, plan.filter.window.to));
  }
  return found;
}

}  // namespace otfmill::view
