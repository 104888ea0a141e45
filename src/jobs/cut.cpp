#include "jobs/cut.hpp"

#include <algorithm>
#include <filesystem>

#include "jobs/archive_writer.hpp"
#include "otfmill/error.hpp"
#include "scan/event_cursor.hpp"
#include "scan/scanner.hpp"

namespace otfmill::jobs {
namespace {

/// Copies the selected events of one location, and keeps its calls balanced.
class LocationCutter {
 public:
  LocationCutter(const trace::Archive& archive, const trace::Filter& filter, Ticks trace_end, format::ChunkWriter out)
      : archive_(archive), filter_(filter), trace_end_(trace_end), out_(std::move(out)) {}

  void add(const scan::Piece& piece) {
    if (ended_) return;
    if (piece.follows_gap) {
      leave_all(last_time_);
      after_gap_ = true;
    }
    scan::PieceEvents events(piece);
    for (const scan::EventData* event = nullptr; !ended_ && (event = events.next()) != nullptr;) add(*event);
  }

  /// Calls that never end stay so, unless the window has an end. Returns the number of events written.
  std::uint64_t finish() {
    if (!in_window_) enter_window();
    if (filter_.window.to != trace::Window{}.to)
      leave_all(std::max(last_time_, std::min(archive_.clock().last_tick_at(filter_.window.to), trace_end_)));
    out_.finish();
    return out_.records();
  }

 private:
  void add(const scan::EventData& event) {
    if (!in_window_ && event.time_ns >= filter_.window.from) enter_window();
    ended_ = event.time_ns > filter_.window.to;
    if (ended_) return;
    last_time_ = event.ticks;

    const scan::Transition transition = scan::transition_of(archive_, event.record);
    bool kept = transition.step == 0 ? scan::keeps(archive_, filter_, event) : filter_.regions.keeps(transition.region);
    if (transition.step > 0) {
      stack_.push_back({event.record.code, {event.record.fields[0], event.record.fields[1]}, event.attributes, kept});
    } else if (transition.step < 0 && !stack_.empty()) {
      kept = stack_.back().kept;
      stack_.pop_back();
    } else if (transition.step < 0 && after_gap_) {
      kept = false;  // Its Enter was lost.
    }
    if (kept && in_window_) out_.write(event.ticks, event.record, event.attributes);
  }

  struct OpenCall {
    std::uint8_t code;
    std::array<std::uint64_t, 2> fields;
    std::vector<AttributeValue> attributes;
    bool kept;
  };

  void enter_window() {
    in_window_ = true;
    if (stack_.empty()) return;
    last_time_ = archive_.clock().first_tick_at(filter_.window.from);
    for (const OpenCall& call : stack_) {
      if (call.kept)
        out_.write(last_time_, {.code = call.code, .fields = {call.fields[0], call.fields[1]}}, call.attributes);
    }
  }

  void leave_all(Ticks time) {
    for (; !stack_.empty(); stack_.pop_back()) {
      const OpenCall& call = stack_.back();
      const EventKind leave =
          EventKind{call.code} == EventKind::enter ? EventKind::leave : EventKind::calling_context_leave;
      if (call.kept && in_window_)
        out_.write(time, {.code = static_cast<std::uint8_t>(leave), .fields = {call.fields[0]}});
    }
  }

  const trace::Archive& archive_;
  const trace::Filter& filter_;
  Ticks trace_end_;
  format::ChunkWriter out_;
  std::vector<OpenCall> stack_;
  Ticks last_time_;
  bool in_window_ = false;
  bool after_gap_ = false;
  bool ended_ = false;
};

/// Gives the number of events that each location has in the cut.
class Cutter final : public scan::PerLocation<std::optional<std::uint64_t>> {
 public:
  Cutter(const scan::Scanner& scanner, Ticks trace_end, const ArchiveWriter& writer)
      : PerLocation(scanner.archive(),
                    {.contents = scan::Contents::everything(scan::CallDetail::checked, scanner.filter().window),
                     .order = scan::Order::whole_locations}),
        scanner_(scanner),
        trace_end_(trace_end),
        writer_(writer),
        cutters_(states().size()) {}

  void in_order(const scan::Piece& piece) override {
    std::unique_ptr<LocationCutter>& cutter = cutters_[piece.location->index];
    if (piece.first)
      cutter = std::make_unique<LocationCutter>(scanner_.archive(), scanner_.filter(), trace_end_,
                                                writer_.events_of(piece.location->id));
    cutter->add(piece);
    if (piece.last) state_of(piece) = std::exchange(cutter, nullptr)->finish();
  }

 private:
  const scan::Scanner& scanner_;
  Ticks trace_end_;
  const ArchiveWriter& writer_;
  std::vector<std::unique_ptr<LocationCutter>> cutters_;
};

/// The origin stays, so that times are those of the source. The declared length ends with the window.
std::vector<format::Record> definitions_for(const trace::Archive& archive, const trace::Filter& filter) {
  std::vector<format::Record> records;
  archive.definitions().each([&](const format::Record& record) { records.push_back(record); });
  if (filter.window.to == trace::Window{}.to) return records;
  const Ticks end = std::max(archive.clock().last_tick_at(filter.window.to), archive.clock().origin);
  for (format::Record& record : records) {
    if (!detail::holds<definition::ClockProperties>(record)) continue;
    auto clock = detail::unpack<definition::ClockProperties>(record);
    clock.trace_length = std::min(clock.trace_length, end.value - archive.clock().origin.value);
    record = detail::pack(clock);
  }
  return records;
}

/// libotf2 takes no smaller chunks.
format::Anchor anchor_for(const trace::Archive& archive) {
  constexpr std::uint64_t smallest_chunk = std::uint64_t{256} << 10;
  format::Anchor anchor = archive.anchor();
  anchor.event_chunk_bytes = std::max(anchor.event_chunk_bytes, smallest_chunk);
  anchor.definition_chunk_bytes = std::max(anchor.definition_chunk_bytes, smallest_chunk);
  return anchor;
}

}  // namespace

CutReport cut(const trace::Archive& archive, const std::string& folder, bool force, const ReadOptions& options) {
  std::error_code absent;
  if (std::filesystem::equivalent(archive.paths().definitions(), folder + "/traces.def", absent)) {
    throw UsageError(folder + ": the cut would replace the trace that it is taken from; give another folder");
  }
  scan::Scanner scanner(archive, options);
  ArchiveWriter writer(folder, anchor_for(archive), force);
  const trace::Window span = scanner.find_span().value_or(trace::Window{0, 0});
  const auto& written = scanner.add<Cutter>(archive.clock().last_tick_at(span.to), writer).states();
  scanner.scan();
  scanner.keep_alive();
  writer.finish(definitions_for(archive, scanner.filter()),
                [&](LocationId id) { return written[archive.locations().find(id)->index]; });
  CutReport report{.warnings = scanner.warnings()};
  for (const auto& count : written) {
    report.events += count.value_or(0);
    report.locations += count ? 1 : 0;
  }
  return report;
}

}  // namespace otfmill::jobs
