#include "scan/scan.hpp"

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/threads.hpp"
#include "scan/piece_maker.hpp"
#include "scan/schedule.hpp"

namespace otfmill::scan {
namespace {

using Turn = ScanSchedule::Turn;

bool reads(const Consumer& consumer, const trace::Location& location) {
  return consumer.needs.locations[location.index] != Reach::none;
}

/// Holds a location's state from its first chunk to its last.
struct OpenFile {
  std::mutex opening;
  std::unique_ptr<LocationState> state;
  Contents contents;
  std::atomic<std::uint64_t> chunks_done = 0;
};

struct SharedScan {
  const ScanPlan& plan;
  std::span<Consumer* const> consumers;
  const DecodeOptions& options;
  const ProgressCallback& progress;
  ScanSchedule schedule{plan};
  std::vector<OpenFile> files{plan.files.size()};
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<std::uint64_t> events = 0;
};

class ScanThread {
 public:
  ScanThread(SharedScan& shared, unsigned index) : shared_(shared), plan_(shared.plan), index_(index) {}

  void run() {
    for (Consumer* consumer : shared_.consumers) {
      own_workers.push_back(consumer->make_worker(index_));
      workers_.push_back(own_workers.back() ? own_workers.back().get() : consumer);
    }
    while (const auto unit = shared_.schedule.take_unit()) {
      timing.wait_seconds += watch_.lap();
      for (Worker* worker : workers_) worker->begin_unit(*unit);
      for (auto chunks = plan_.chunks_of(*unit); !chunks.empty();) {
        if (plan_.order == Order::whole_locations) report_progress();
        const std::size_t count = count_together(chunks);
        if (!scan_chunks(chunks.first(count))) return;
        chunks = chunks.subspan(count);
      }
      for (Worker* worker : workers_) worker->end_unit(*unit);
      shared_.schedule.finish_unit(*unit);
      timing.worker_seconds += watch_.lap();
      report_progress();
    }
    makers_.clear();
  }

  std::vector<std::unique_ptr<Worker>> own_workers;
  ScanReport report;
  ThreadTiming timing;

 private:
  void report_progress() const {
    if (index_ == 0 && shared_.progress) shared_.progress({shared_.bytes_read, plan_.bytes, shared_.events});
  }

  void open(const EventFile& file, OpenFile& opened) {
    const std::lock_guard lock(opened.opening);
    if (opened.state) return;
    trace::Findings found_by_another_process;
    opened.state = std::make_unique<LocationState>(
        plan_.archive, file, file.first_consumed > 0 ? found_by_another_process : report.findings);
    Contents& contents = opened.contents = contents_for(shared_.consumers, *file.location);
    // Where damage does not end the scan, every pass must find the same.
    if (plan_.archive.salvage() || file.is_peer) contents.add(Contents::everything(CallDetail::none, contents.window));
    contents.window = contents.window.in(shared_.options.unit, plan_.archive.clock());
  }

  /// The next unit may wait for this one's last chunk. So a few of one file are settled before any is consumed. That
  /// costs cache, and two threads hardly wait.
  [[nodiscard]] std::size_t count_together(std::span<const ScanPlan::Chunk> chunks) const {
    if (plan_.order != Order::in_blocks || plan_.threads <= 2) return 1;
    const std::size_t most = std::min<std::size_t>(4, chunks.size());
    std::size_t count = 1;
    while (count < most && chunks[count].file == chunks[0].file) ++count;
    return count;
  }

  /// Of one file. Returns false if the scan was stopped.
  bool scan_chunks(std::span<const ScanPlan::Chunk> chunks) {
    OpenFile& opened = shared_.files[chunks[0].file];
    open(plan_.files[chunks[0].file], opened);
    if (!opened.state->local) return true;
    while (makers_.size() < chunks.size()) makers_.emplace_back(plan_, shared_.options);
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      makers_[i].read(chunks[i], *opened.state);
      timing.read_seconds += watch_.lap();
      makers_[i].decode(opened.contents);
      timing.decode_seconds += watch_.lap();
    }
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      if (!take_turn(chunks[i], Turn::settle, [&] { makers_[i].settle(); })) return false;
    }
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      if (!consume(chunks[i], makers_[i])) return false;
    }
    return true;
  }

  bool consume(ScanPlan::Chunk chunk, PieceMaker& maker) {
    const EventFile& file = plan_.files[chunk.file];
    OpenFile& opened = shared_.files[chunk.file];
    const Piece& piece = maker.complete();
    timing.decode_seconds += watch_.lap();
    const bool consumed = chunk.index >= file.first_consumed;
    const auto hand_out_in_order = [&] {
      if (consumed) hand_out(piece, &Worker::in_order);
    };
    if (!take_turn(chunk, Turn::consume, hand_out_in_order)) return false;
    if (consumed) hand_out(piece, &Worker::process);
    timing.worker_seconds += watch_.lap();

    if (consumed) count(piece);
    shared_.bytes_read += plan_.bytes_of(chunk);
    if (++opened.chunks_done == file.end_chunk - file.first_chunk) opened.state.reset();
    return true;
  }

  void count(const Piece& piece) {
    report.findings.merge(piece.findings);
    ++timing.chunks;
    if (piece.size() == 0) return;
    timing.events += piece.size();
    report.events += piece.size();
    shared_.events += piece.size();
    const auto [first, last] = std::minmax(piece.times[0], piece.times.back());
    trace::widen(report.span, {first, last});
    const KindColumns& flushes = piece.others.of(EventKind::buffer_flush);
    for (std::size_t row = 0; row < flushes.size(); ++row) {
      const std::int64_t end = trace::time_in(shared_.options.unit, plan_.archive.clock(), {flushes.field(0)[row]});
      report.flushes.push_back({piece.location->index, {piece.times[flushes.events[row]], end}});
    }
  }

  template <class Work>
  bool take_turn(ScanPlan::Chunk chunk, Turn turn, Work work) {
    if (!shared_.schedule.await_turn(chunk, turn)) return false;
    timing.wait_seconds += watch_.lap();
    work();
    shared_.schedule.end_turn(chunk, turn);
    timing.in_order_seconds += watch_.lap();
    return true;
  }

  void hand_out(const Piece& piece, void (Worker::*step)(const Piece&)) const {
    for (std::size_t index = 0; index < workers_.size(); ++index) {
      if (reads(*shared_.consumers[index], *piece.location)) (workers_[index]->*step)(piece);
    }
  }

  SharedScan& shared_;
  const ScanPlan& plan_;
  unsigned index_;
  std::vector<Worker*> workers_;  ///< For each consumer.
  std::deque<PieceMaker> makers_;
  base::Stopwatch watch_;
};

}  // namespace

void ScanReport::merge(const ScanReport& other) {
  events += other.events;
  if (other.span) trace::widen(span, *other.span);
  findings.merge(other.findings);
  flushes.insert(flushes.end(), other.flushes.begin(), other.flushes.end());
  threads.insert(threads.end(), other.threads.begin(), other.threads.end());
}

Contents contents_for(std::span<Consumer* const> consumers, const trace::Location& location) {
  Contents contents{.window = {INT64_MAX, INT64_MIN}};
  for (const Consumer* consumer : consumers) {
    if (reads(*consumer, location)) contents.add(consumer->needs.contents);
  }
  return contents;
}

ScanReport scan(const ScanPlan& plan, std::span<Consumer* const> consumers, const DecodeOptions& options,
                const ProgressCallback& progress) {
  SharedScan shared{plan, consumers, options, progress};
  std::vector<std::unique_ptr<ScanThread>> threads(plan.threads);
  for (Consumer* consumer : consumers) consumer->begin(plan);
  const auto work = [&](unsigned index) { (threads[index] = std::make_unique<ScanThread>(shared, index))->run(); };
  base::run_on_threads(plan.threads, work, [&] { shared.schedule.stop(); });

  ScanReport report{.findings = plan.findings};
  for (const auto& thread : threads) {
    report.merge(thread->report);
    report.threads.push_back(thread->timing);
    for (std::unique_ptr<Worker>& worker : thread->own_workers) {
      if (worker) std::exchange(worker, nullptr)->hand_in();
    }
  }
  return report;
}

}  // namespace otfmill::scan
