#include "scan/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "base/stopwatch.hpp"
#include "base/threads.hpp"
#include "format/limits.hpp"
#include "otfmill/error.hpp"
#include "scan/call_pairing.hpp"
#include "scan/event_numbering.hpp"
#include "scan/schedule.hpp"

namespace otfmill::scan {
namespace {

/// What a location's chunks share.
struct FileState {
  std::mutex loading;
  bool loaded = false;
  /// Null if they are damaged, and again after the last chunk.
  std::unique_ptr<trace::LocalDefinitions> local;

  // The rest is used only in a chunk's turn.
  EventNumbering numbering;
  std::vector<OpenCall> stack;
  std::optional<std::uint64_t> last_ticks;
  std::int64_t last_time = 0;
  bool damaged = false;
  bool after_damage = false;
  bool depths_known = true;
};

struct SharedScan {
  const ScanPlan& plan;
  const ScanOptions& options;
  ScanSchedule schedule{plan};
  std::vector<FileState> files{plan.files.size()};
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<std::uint64_t> events = 0;
};

class ScanThread {
 public:
  ScanThread(SharedScan& shared, ScanWorker& worker)
      : shared_(shared),
        plan_(shared.plan),
        worker_(worker),
        decoder_(plan_.archive, shared.options.decoding,
                 plan_.filter.window_in(shared.options.decoding.unit, plan_.archive.clock()), findings) {}

  void run(bool reports_progress) {
    while (const auto unit = shared_.schedule.take_unit()) {
      timing.wait_seconds += watch_.lap();
      worker_.begin_unit(*unit);
      for (std::size_t index = plan_.unit_starts[*unit]; index < plan_.unit_starts[*unit + 1]; ++index) {
        if (!scan_chunk(plan_.chunks[index])) return;
      }
      worker_.end_unit(*unit);
      shared_.schedule.finish_unit(*unit);
      timing.worker_seconds += watch_.lap();
      if (reports_progress && shared_.options.progress)
        shared_.options.progress({shared_.bytes_read, plan_.bytes, shared_.events});
    }
  }

  trace::Findings findings;
  ThreadTiming timing;
  std::optional<trace::Window> span;

 private:
  [[nodiscard]] bool pairs() const { return shared_.options.pairing == Pairing::calls; }

  /// Returns false if the scan was stopped.
  bool scan_chunk(ScanPlan::Chunk chunk) {
    const EventFile& file = plan_.files[chunk.file];
    FileState& state = shared_.files[chunk.file];
    load(file, state);
    if (!state.local) return true;
    decoder_.read(*file.location, plan_.extent(chunk));
    timing.read_seconds += watch_.lap();
    piece_.chunk = chunk.index;
    piece_.first = chunk.index == file.first_chunk;
    piece_.last = chunk.index + 1 == file.end_chunk;
    decoder_.decode(*state.local, piece_);
    if (pairs()) pair_calls();
    timing.decode_seconds += watch_.lap();

    if (!shared_.schedule.await_turn(chunk)) return false;
    timing.wait_seconds += watch_.lap();
    take_turn(chunk, state);
    worker_.in_order(piece_);
    if (piece_.last) state.local.reset();
    shared_.schedule.end_turn(chunk);
    timing.in_order_seconds += watch_.lap();

    worker_.process(piece_);
    timing.worker_seconds += watch_.lap();
    ++timing.chunks;
    timing.events += piece_.size();
    shared_.events += piece_.size();
    shared_.bytes_read += decoder_.chunk().extent().bytes;
    return true;
  }

  void pair_calls() {
    const CallRows wanted = shared_.options.call_rows;
    if (wanted == CallRows::none) return pairing_.pair_outer<false>(piece_);
    if (wanted == CallRows::overlapping_window && decoder_.outside_window()) return pairing_.pair_outer<true>(piece_);
    pairing_.pair(piece_);
  }

  void load(const EventFile& file, FileState& state) {
    const std::lock_guard lock(state.loading);
    if (state.loaded) return;
    auto local = std::make_unique<trace::LocalDefinitions>(plan_.archive);
    trace::Findings counted_by_another_process;
    if (!file.has_definitions || local->read(*file.location, file.handover ? counted_by_another_process : findings))
      state.local = std::move(local);
    state.numbering = EventNumbering(file.first_chunk);
    if (file.handover) {
      state.numbering = EventNumbering::resumed_at(file.handover->next_event);
      state.stack = file.handover->stack;
      state.last_ticks = file.handover->last_ticks;
      state.last_time = file.handover->last_time;
    }
    state.loaded = true;
  }

  void take_turn(ScanPlan::Chunk chunk, FileState& state) {
    const format::ChunkReader& reader = decoder_.chunk();
    std::optional<format::Fault> fault = state.numbering.begin(reader);
    if (fault)
      drop_events();
    else
      fault = reader.fault();
    piece_.first_event = state.numbering.position();
    state.numbering.end(reader, !fault);
    if (pairs() && state.after_damage && piece_.size() > 0) resume_after_damage(chunk, state);
    if (fault) {
      trace::Damage damage = event_damage(reader, *fault, piece_.first_event + piece_.size());
      if (!state.depths_known) damage.loss += ", and the calls since the damage before, whose depths are unknown";
      trace::report_damage(std::move(damage), plan_.archive.salvage(), findings);
      state.damaged = true;
    }
    follow_time(state);
    if (pairs()) settle_calls(state, fault.has_value());
    state.after_damage = fault || (state.after_damage && piece_.size() == 0);

    const EventFile& file = plan_.files[chunk.file];
    const std::uint64_t counted_from = file.handover ? file.handover->first_chunk : file.first_chunk;
    const bool counted_all = reader.extent().last && counted_from == 0 && !state.damaged;
    const bool wrong_total = counted_all && state.numbering.position() - 1 != piece_.location->declared_events;
    if (wrong_total || (!fault && !reader.count_matches_header()))
      findings.add(trace::Anomaly::wrong_event_count, piece_.location->id);
  }

  void drop_events() {
    piece_.codes = {};
    piece_.times.clear();
    piece_.steps.clear();
    piece_.regions.clear();
    piece_.samples.clear();
    piece_.others.clear();
    piece_.attributes.clear();
    if (pairs()) pairing_.pair(piece_);
  }

  void follow_time(FileState& state) {
    if (piece_.size() == 0) return;
    const auto& ticks = decoder_.chunk().frames().ticks;
    if (ticks[0] < state.last_ticks) decoder_.note(trace::Anomaly::time_backwards, piece_.times[0]);
    state.last_ticks = ticks.back();
    state.last_time = piece_.times.back();
    const trace::Window before = span.value_or(trace::Window{piece_.times[0], piece_.times[0]});
    span = trace::Window{std::min(before.from, piece_.times[0]), std::max(before.to, state.last_time)};
  }

  void settle_calls(FileState& state, bool at_damage) {
    if (shared_.options.stacks) piece_.open_before = state.stack;
    if (state.depths_known) {
      pairing_.settle(piece_, state.stack);
      note(trace::Anomaly::mismatched_leave, pairing_.mismatched_leaves());
      note(trace::Anomaly::stray_leave, pairing_.stray_leaves());
    } else {
      piece_.calls.resize(0);
      std::fill(piece_.steps.begin(), piece_.steps.end(), 0);
    }
    if (state.stack.size() > format::limits::max_call_depth) {
      throw LimitError(fmt::format("{}: calls nest deeper than the limit of {}", decoder_.chunk().path(),
                                   format::limits::max_call_depth));
    }
    if (at_damage || decoder_.chunk().extent().last) {
      note(trace::Anomaly::unfinished_call, end_open_calls(state.stack, state.last_time, piece_.calls));
      state.stack.shrink_to_fit();
    }
    if (shared_.options.stacks) piece_.open_after = state.stack;
  }

  /// The Enters of the calls that are open after a gap are lost, but their Leaves are still to come. If the rest of
  /// the file is sound, counting those gives the later calls their true depths. If not, those calls are left out.
  void resume_after_damage(ScanPlan::Chunk from, FileState& state) {
    const EventFile& file = plan_.files[from.file];
    trace::Findings found_again_in_their_turn;
    PieceDecoder decoder(plan_.archive, shared_.options.decoding, {}, found_again_in_their_turn);
    CallPairing pairing;
    Piece piece;
    std::size_t open = 0;
    std::size_t lost = 0;
    const std::uint64_t chunks = format::chunk_count(file.bytes, plan_.archive.anchor().event_chunk_bytes);
    for (std::uint64_t index = from.index; index < chunks; ++index) {
      decoder.read(*file.location, plan_.extent({from.file, index}));
      decoder.decode(*state.local, piece);
      state.depths_known = !decoder.chunk().fault();
      if (!state.depths_known) return;
      pairing.pair(piece);
      const std::size_t own = std::min(open, pairing.outer_leaves());
      lost += pairing.outer_leaves() - own;
      open += pairing.left_open() - own;
    }
    state.stack.assign(std::min<std::size_t>(lost, format::limits::max_call_depth), OpenCall{});
  }

  void note(trace::Anomaly anomaly, Occurrences occurrences) {
    if (occurrences.count > 0) decoder_.note(anomaly, occurrences.first, occurrences.count);
  }

  SharedScan& shared_;
  const ScanPlan& plan_;
  ScanWorker& worker_;
  base::Stopwatch watch_;
  PieceDecoder decoder_;
  CallPairing pairing_;
  Piece piece_;
};

}  // namespace

ScanReport scan(const ScanPlan& plan, const ScanOptions& options,
                const std::function<ScanWorker&(unsigned)>& worker_of) {
  SharedScan shared{plan, options};
  ScanReport report{.findings = plan.findings, .threads = std::vector<ThreadTiming>(plan.threads)};
  std::mutex reporting;
  const auto work = [&](unsigned index) {
    ScanThread thread(shared, worker_of(index));
    thread.run(index == 0);
    const std::lock_guard lock(reporting);
    report.findings.merge(thread.findings);
    report.threads[index] = thread.timing;
    if (!thread.span) return;
    const trace::Window before = report.span.value_or(*thread.span);
    report.span = trace::Window{std::min(before.from, thread.span->from), std::max(before.to, thread.span->to)};
  };
  base::run_on_threads(plan.threads, work, [&] { shared.schedule.stop(); });
  report.events = shared.events;
  if (options.needs_names) plan.archive.require_sound_definitions(report.findings);
  return report;
}

}  // namespace otfmill::scan
