#include "jobs/cut.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>

#include "base/threads.hpp"
#include "jobs/archive_writer.hpp"
#include "otfmill/error.hpp"
#include "scan/event_cursor.hpp"
#include "scan/scan.hpp"

namespace otfmill::jobs {
namespace {

/// Copies the selected events of one location, and keeps its calls balanced.
class LocationCutter {
 public:
  LocationCutter(const trace::Archive& archive, const trace::Filter& filter, Ticks trace_end, format::ChunkWriter& out)
      : archive_(archive), filter_(filter), trace_end_(trace_end), out_(out) {}

  /// Returns false once the window has ended.
  bool add(const scan::EventData& event, bool follows_gap) {
    if (follows_gap) {
      leave_all(last_time_);
      after_gap_ = true;
    }
    if (!in_window_ && event.time_ns >= filter_.window.from) enter_window();
    if (event.time_ns > filter_.window.to) return false;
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
    return true;
  }

  /// Calls that never end stay so, unless the window has an end.
  void finish() {
    if (!in_window_) enter_window();
    if (filter_.window.to != trace::Window{}.to)
      leave_all(std::max(last_time_, std::min(archive_.clock().last_tick_at(filter_.window.to), trace_end_)));
  }

 private:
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
  format::ChunkWriter& out_;
  std::vector<OpenCall> stack_;
  Ticks last_time_;
  bool in_window_ = false;
  bool after_gap_ = false;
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
  const scan::ScanPlan plan = scan::plan_scan(archive, trace::Filter(archive, options.selection), options.threads);
  ArchiveWriter writer(folder, anchor_for(archive), force);
  // A scan is quick, and finds damage, anomalies and the trace's end before anything is copied.
  std::deque<scan::ScanWorker> idle;
  const scan::ScanReport source =
      scan::scan_with(idle, plan, {.call_rows = scan::CallRows::none, .progress = options.progress});
  const Ticks trace_end = archive.clock().last_tick_at(source.span ? source.span->to : 0);

  std::vector<std::optional<std::uint64_t>> written(archive.locations().size());
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<std::uint64_t> events_read = 0;
  std::atomic<bool> stopped = false;
  std::atomic<std::size_t> next_file = 0;
  const auto copy_files = [&](unsigned thread) {
    constexpr std::uint64_t events_between_reports = 1 << 16;
    for (std::size_t index = next_file++; index < plan.files.size() && !stopped; index = next_file++) {
      const scan::EventFile& file = plan.files[index];
      trace::Findings found_by_the_scan;
      scan::LocationCursor cursor(archive, file, scan::read_local_definitions(archive, file, found_by_the_scan),
                                  found_by_the_scan);
      format::ChunkWriter out = writer.events_of(file.location->id);
      LocationCutter cutter(archive, plan.filter, trace_end, out);
      for (std::uint64_t count = 0; cursor.next() && cutter.add(cursor.event(), cursor.follows_gap()); ++count) {
        if (count % events_between_reports != 0) continue;
        if (stopped) return;
        if (thread == 0 && options.progress) options.progress({bytes_read, plan.bytes, events_read + count});
      }
      cutter.finish();
      out.finish();
      written[file.location->index] = out.records();
      bytes_read += file.bytes;
      events_read += cursor.event().position;
    }
  };
  base::run_on_threads(plan.threads, copy_files, [&] { stopped = true; });
  if (options.progress) options.progress({plan.bytes, plan.bytes, events_read});
  writer.finish(definitions_for(archive, plan.filter),
                [&](LocationId id) { return written[archive.locations().find(id)->index]; });

  CutReport report{.locations = plan.files.size(), .findings = source.findings};
  for (const auto& count : written) report.events += count.value_or(0);
  return report;
}

}  // namespace otfmill::jobs
