#include "view/survey.hpp"

#include <atomic>

namespace otfmill::view {
namespace {

class Surveyor : public scan::ScanWorker {
 public:
  Surveyor(const scan::ScanPlan& plan, const SurveyExtras& extras, std::vector<LocationSurvey>& locations)
      : regions_(plan.archive.regions()),
        filter_(plan.filter),
        with_tree_(extras.tree),
        extra_(extras.make_worker ? extras.make_worker() : std::make_unique<scan::ScanWorker>()),
        locations_(locations) {}

  void in_order(const scan::Piece& piece) override {
    extra_->in_order(piece);
    LocationSurvey& location = locations_[piece.location->index];
    for (const scan::Sample& sample : piece.samples) {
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

  void process(const scan::Piece& piece) override {
    extra_->process(piece);
    const scan::Calls& calls = piece.calls;
    std::uint64_t kept = 0;
    for (std::size_t row = 0; row < calls.size(); ++row) {
      kept += filter_.window.overlaps(calls.start[row], calls.end[row]) ? 1 : 0;
    }
    if (with_tree_) tree.add(piece, regions_, filter_.window);
    std::atomic_ref(locations_[piece.location->index].calls).fetch_add(kept, std::memory_order_relaxed);
  }

  CallTree tree;

 private:
  const trace::Regions& regions_;
  const trace::Filter& filter_;
  bool with_tree_;
  std::unique_ptr<scan::ScanWorker> extra_;
  std::vector<LocationSurvey>& locations_;
};

}  // namespace

scan::ScanOptions hiding_regions(const trace::Filter& filter, const ReadOptions& read) {
  return {.stacks = true, .decoding = {.visible_regions = filter.regions}, .progress = read.progress};
}

Survey survey(const scan::ScanPlan& plan, const ReadOptions& read, const SurveyExtras& extras) {
  Survey found;
  found.locations.resize(plan.archive.locations().size());
  std::deque<Surveyor> workers;
  found.report = scan::scan_with(workers, plan, hiding_regions(plan.filter, read), plan, extras, found.locations);

  found.tree = std::move(workers[0].tree);
  for (std::size_t worker = 1; worker < workers.size(); ++worker) found.tree.add(workers[worker].tree);
  for (const LocationSurvey& location : found.locations) found.calls += location.calls;
  if (found.report.span) found.span = span_within(*found.report.span, plan.filter.window);
  return found;
}

}  // namespace otfmill::view
