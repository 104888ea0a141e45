#include "view/export/export.hpp"

#include <cmath>
#include <mutex>

#include "analysis/gpu/gpu.hpp"
#include "base/in_order.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"
#include "view/export/counter_points.hpp"
#include "view/slice_marks.hpp"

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
  const trace::Definitions& definitions;
  const TrackLayout& layout;
  const Encoder& encoder;
  CallFilter shown;
  /// Viewers drop negative times.
  std::int64_t shift_ns;
  FlowAnchors& anchors;
  CounterPoints& counters;
  std::vector<SliceMarker> markers;  ///< By location.
  UnitWriter writer;
  ExportSummary& summary;

  [[nodiscard]] std::uint64_t shifted(std::int64_t time) const { return std::max<std::int64_t>(0, time + shift_ns); }
};

class Exporter : public scan::Worker {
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
    points_.clear();
    job_.counters.add(piece, points_);
  }

  void process(const scan::Piece& piece) override {
    const LocationTracks& tracks = job_.layout.locations[piece.location->index];
    auto flows = flows_.begin();
    for (const SliceMark& mark : marks_) {
      if (mark.begins) {
        job_.encoder.begin(bytes_, tracks.thread, job_.shifted(mark.time), mark.region, *flows++, arguments_of(mark));
      } else {
        job_.encoder.end(bytes_, tracks.thread, job_.shifted(mark.time), arguments_of(mark));
      }
    }
    slices_ += flows_.size();

    for (const auto [track, time, value] : points_) {
      if (!std::isfinite(value)) continue;
      job_.encoder.sample(bytes_, track, job_.shifted(time), value);
      ++samples_;
    }
  }

  void end_unit(std::size_t unit) override { job_.writer.put(unit, bytes_); }

  void hand_in() override {
    job_.summary.slices += slices_;
    job_.summary.samples += samples_;
  }

 private:
  /// An id stands as the name of what it refers to, if that has one.
  std::span<const SliceArgument> arguments_of(const SliceMark& mark) {
    arguments_.clear();
    for (const auto& [attribute, value] : mark.attributes) {
      SliceArgument& argument =
          arguments_.emplace_back(SliceArgument{name_of(IdSpace::attribute, attribute.value), value.bits});
      if (const auto space = format::space_of(value.type)) {
        std::string name = name_of(*space, value.bits);
        if (!name.empty() || space == IdSpace::string) argument.value = std::move(name);
      } else if (value.is_real()) {
        argument.value = value.to_double();
      } else if (value.is_signed()) {
        argument.value = static_cast<std::int64_t>(value.bits);
      }
    }
    return arguments_;
  }

  [[nodiscard]] std::string name_of(IdSpace space, std::uint64_t id) const {
    return base::valid_utf8(job_.definitions.name(space, id));
  }

  ExportJob& job_;
  std::uint64_t slices_ = 0;
  std::uint64_t samples_ = 0;
  std::vector<SliceMark> marks_;
  std::vector<std::span<const FlowEnd>> flows_;  ///< For each mark that begins a slice.
  std::vector<CounterPoint> points_;
  std::vector<SliceArgument> arguments_;
  std::string bytes_;
};

FlowAnchors find_flows(const Arrows* messages, const CallFilter& shown, ExportSummary& summary) {
  const std::vector<Arrow> arrows =
      messages != nullptr ? messages->between(shown, summary.notes) : std::vector<Arrow>();
  summary.flows = arrows.size();
  return {arrows, shown.filter.locations.size()};
}

void write_if_large(std::string& bytes, const WriteBytes& write) {
  constexpr std::size_t portion_bytes = 1 << 20;
  if (bytes.size() < portion_bytes) return;
  write(bytes);
  bytes.clear();
}

void write_copies(const ExportJob& job, const Copies& copies, const WriteBytes& write) {
  std::string bytes;
  for (std::size_t location = 0; location < copies.lanes.size(); ++location) {
    for (std::size_t lane = 0; lane < copies.lanes[location].size(); ++lane) {
      const TrackId track = job.layout.locations[location].copy_lanes[lane];
      for (const auto& [time, size, direction] : copies.lanes[location][lane]) {
        const SliceArgument argument{"bytes", size.value_or(0)};
        const std::uint32_t name = job.layout.first_copy_name + static_cast<std::uint32_t>(direction);
        job.encoder.begin(bytes, track, job.shifted(time.from), name, {}, {&argument, size ? 1U : 0U});
        job.encoder.end(bytes, track, job.shifted(time.to), {});
        ++job.summary.slices;
        write_if_large(bytes, write);
      }
    }
  }
  write(bytes);
}

void write_instants(const ExportJob& job, const WriteBytes& write) {
  std::string bytes;
  for (const auto& [location, time, flow] : job.anchors.instants()) {
    const std::uint32_t name = flow.role == FlowEnd::Role::start ? job.layout.sent_name : job.layout.received_name;
    job.encoder.instant(bytes, job.layout.locations[location].thread, job.shifted(time), name, {&flow, 1});
    write_if_large(bytes, write);
  }
  write(bytes);
}

}  // namespace

ExportFormat export_format(const std::string& path, const std::string& name) {
  const std::string word = base::lower_case(name.empty() ? path.substr(path.rfind('.') + 1) : name);
  if (word == "pftrace" || word == "perfetto-trace") return ExportFormat::perfetto;
  if (word == "json") return ExportFormat::chrome_json;
  if (!name.empty()) throw UsageError("format: '" + name + "' is not one of pftrace, json");
  throw UsageError(path + ": the name must end in .pftrace or .json, unless --format is given");
}

ExportSummary export_trace(const trace::Archive& archive, const ExportOptions& options, const ReadOptions& read,
                           const WriteBytes& write) {
  if (options.min_duration_ns < 0) throw UsageError("--min-duration cannot be negative");
  ExportSummary summary;
  const WriteBytes write_and_count = [&](std::string_view bytes) {
    summary.bytes += bytes.size();
    write(bytes);
  };
  scan::Scanner scanner(archive, read);
  const CallFilter shown{scanner.filter(), options.min_duration_ns};
  const Survey& found = scanner.add<Survey>(false);
  const Arrows* const messages = options.flows ? &scanner.add<Arrows>() : nullptr;
  const bool with_copies = options.copies && read.selection.regions.empty() && analysis::has_devices(archive);
  const Copies* const copies = with_copies ? &scanner.add<Copies>(shown) : nullptr;
  scanner.scan();
  FlowAnchors anchors = find_flows(messages, shown, summary);
  const TrackLayout layout(archive, scanner.filter(), found, anchors, copies, options.counters);
  const auto encoder = options.format == ExportFormat::perfetto ? make_perfetto_encoder(layout.outline)
                                                                : make_chrome_encoder(layout.outline);
  const std::int64_t shift = -std::min<std::int64_t>(0, found.events.from);
  if (shift != 0) {
    summary.notes.push_back({base::Note::Kind::remark, "events precede the trace's time 0, so all times are " +
                                                           base::with_separators(shift) +
                                                           " ns later than in the tables"});
  }

  std::string head;
  encoder->head(head);
  write_and_count(head);
  CounterPoints counters(found, layout, shown.filter);
  ExportJob job{archive.definitions(),
                layout,
                *encoder,
                shown,
                shift,
                anchors,
                counters,
                std::vector<SliceMarker>(archive.locations().size()),
                UnitWriter(write_and_count),
                summary};
  // A call that reaches into the window may have attributes anywhere.
  scanner.add<scan::PerThread>(
      scan::Needs{{.window = options.attributes ? trace::Window{} : counters.window_to_read(),
                   .samples = options.counters,
                   .attributes = options.attributes,
                   .owners = scan::OwnerDetail::switches}},
      [&](const scan::ScanPlan& /*plan*/, unsigned /*thread*/) { return std::make_unique<Exporter>(job); });
  scanner.scan();
  if (copies != nullptr) write_copies(job, *copies, write_and_count);
  write_instants(job, write_and_count);
  write_and_count(encoder->tail());
  base::Notes own_notes = std::exchange(summary.notes, scanner.warnings());
  base::append(summary.notes, own_notes);
  return summary;
}

}  // namespace otfmill::view
