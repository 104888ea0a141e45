#include "view/export/export.hpp"

#include <cmath>
#include <mutex>

#include "base/in_order.hpp"
#include "base/text.hpp"
#include "view/export/slice_marks.hpp"
#include "view/export/track_layout.hpp"

namespace otfmill::view {
namespace {

/// Writes the bytes of a scan's units in their order, whichever is ready first.
class UnitWriter {
 public:
  explicit UnitWriter(WriteBytes write) : write_(std::move(write)) {}

  /// Leaves `bytes` empty.
  void put(std::size_t unit, std::string& bytes) {
    const std::lock_guard lock(mutex_);
    units_.put(unit, bytes, [&](std::string& due) {
      write_(due);
      due.clear();
    });
  }

 private:
  WriteBytes write_;
  std::mutex mutex_;
  base::InOrder<std::string> units_;
};

struct ExportJob {
  const Survey& found;
  const TrackLayout& layout;
  const Encoder& encoder;
  CallFilter shown;
  /// Viewers drop negative times.
  std::int64_t shift_ns;
  FlowAnchors& anchors;
  std::vector<SliceMarker> markers;  ///< By location.
  UnitWriter writer;

  [[nodiscard]] std::uint64_t shifted(std::int64_t time) const { return std::max<std::int64_t>(0, time + shift_ns); }
};

class Exporter : public scan::ScanWorker {
 public:
  explicit Exporter(ExportJob& job) : job_(job) {}

  void in_order(const scan::Piece& piece) override {
    const std::uint32_t location = piece.location->index;
    marks_.clear();
    job_.markers[location].mark(piece, job_.shown, marks_);
    flows_.clear();
    for (const SliceMark& mark : marks_) {
      if (mark.begins) flows_.push_back(job_.anchors.take(location, mark.time, mark.region));
    }
  }

  void process(const scan::Piece& piece) override {
    const LocationTracks& tracks = job_.layout.locations[piece.location->index];
    auto flows = flows_.begin();
    for (const SliceMark& mark : marks_) {
      if (mark.begins) {
        job_.encoder.begin(bytes_, tracks.thread, job_.shifted(mark.time), mark.region, *flows++);
      } else {
        job_.encoder.end(bytes_, tracks.thread, job_.shifted(mark.time));
      }
    }
    slices += flows_.size();

    if (tracks.counters.empty()) return;
    for (const scan::Sample& sample : piece.samples) {
      if (!keeps_sample(job_.shown.filter, piece, sample)) continue;
      const auto counter = tracks.counters.at(job_.found.locations[piece.location->index].place_of(sample));
      const double value = sample.value().to_double() * counter.scale;
      if (!std::isfinite(value)) continue;
      job_.encoder.sample(bytes_, counter.track, job_.shifted(piece.times[sample.event]), value);
      ++samples;
    }
  }

  void end_unit(std::size_t unit) override { job_.writer.put(unit, bytes_); }

  std::uint64_t slices = 0;
  std::uint64_t samples = 0;

 private:
  ExportJob& job_;
  std::vector<SliceMark> marks_;
  std::vector<std::span<const FlowEnd>> flows_;  ///< For each mark that begins a slice.
  std::string bytes_;
};

FlowAnchors find_flows(const trace::Archive& archive, const ReadOptions& read, const CallFilter& shown,
                       ExportSummary& summary) {
  std::vector<Arrow> arrows;
  const match::MpiTraffic traffic = match::read_mpi_traffic(archive, read);
  add_arrows(traffic, shown, arrows);
  summary.notes = match::describe_oddities(archive, traffic);
  if (match::has_active_messages(archive)) add_arrows(match::read_active_traffic(archive, read), shown, arrows);
  summary.flows = arrows.size();
  return {arrows, archive.locations().size()};
}

void write_instants(const ExportJob& job, const WriteBytes& write) {
  constexpr std::size_t portion_bytes = 1 << 20;
  std::string bytes;
  for (const auto& [location, time, flow] : job.anchors.instants()) {
    const std::uint32_t name = flow.role == FlowEnd::Role::start ? job.layout.sent_name : job.layout.received_name;
    job.encoder.instant(bytes, job.layout.locations[location].thread, job.shifted(time), name, {&flow, 1});
    if (bytes.size() < portion_bytes) continue;
    write(bytes);
    bytes.clear();
  }
  write(bytes);
}

}  // namespace

ExportSummary export_trace(const trace::Archive& archive, const ExportOptions& options, const ReadOptions& read,
                           const WriteBytes& write) {
  ExportSummary summary;
  const WriteBytes write_and_count = [&](std::string_view bytes) {
    summary.bytes += bytes.size();
    write(bytes);
  };
  const scan::ScanPlan plan = scan::plan_scan(archive, trace::Filter(archive, read.selection), read.threads);
  const CallFilter shown{plan.filter, options.min_duration_ns};
  const Survey found = survey(plan, read);
  const std::size_t locations = archive.locations().size();
  FlowAnchors anchors = options.flows ? find_flows(archive, read, shown, summary) : FlowAnchors({}, locations);
  const TrackLayout layout(archive, found, anchors, options.counters);
  const auto encoder = options.format == ExportFormat::perfetto ? make_perfetto_encoder(layout.outline)
                                                                : make_chrome_encoder(layout.outline);
  const std::int64_t shift = found.report.span ? -std::min<std::int64_t>(0, found.report.span->from) : 0;
  if (shift != 0) {
    summary.notes.push_back("events precede the trace's time 0, so all times are " + base::with_separators(shift) +
                            " ns later than in the tables");
  }

  std::string head;
  encoder->head(head);
  write_and_count(head);
  ExportJob job{
      found, layout, *encoder, shown, shift, anchors, std::vector<SliceMarker>(locations), UnitWriter(write_and_count)};
  std::deque<Exporter> workers;
  summary.findings = scan::scan_with(workers, plan, hiding_regions(plan.filter, read), job).findings;
  write_instants(job, write_and_count);
  write_and_count(encoder->tail());
  for (const Exporter& worker : workers) {
    summary.slices += worker.slices;
    summary.samples += worker.samples;
  }
  return summary;
}

}  // namespace otfmill::view
