#pragma once

// The parallel scan. Threads take the plan's units in order, so one huge location keeps all of them busy.

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "otfmill/options.hpp"
#include "scan/piece.hpp"
#include "scan/piece_decoder.hpp"
#include "scan/plan.hpp"

namespace otfmill::scan {

/// What one thread of a scan does with its pieces.
class ScanWorker {
 public:
  ScanWorker() = default;
  ScanWorker(const ScanWorker&) = delete;
  ScanWorker& operator=(const ScanWorker&) = delete;
  virtual ~ScanWorker() = default;

  /// Called before the first piece of each of the plan's units.
  virtual void begin_unit(std::size_t /*unit*/) {}
  /// Called first, for one piece of a location at a time and in their order, so that state which is kept for each
  /// location needs no lock. The location's other pieces wait meanwhile: keep it short.
  virtual void in_order(const Piece& /*piece*/) {}
  /// Called next, while other threads are at any other pieces.
  virtual void process(const Piece& /*piece*/) {}
  /// Called after the unit's last piece.
  virtual void end_unit(std::size_t /*unit*/) {}
};

/// Which rows of `Piece::calls` the workers use. The fewer, the faster calls are paired.
enum class CallRows : std::uint8_t { all, overlapping_window, none };

struct ScanOptions {
  Pairing pairing = Pairing::calls;
  CallRows call_rows = CallRows::all;
  /// Whether to fill `Piece::open_before` and `open_after`.
  bool stacks = false;
  /// Unless this is cleared, salvaging fails where events need global definitions that were lost to damage.
  bool needs_names = true;
  DecodeOptions decoding;
  std::function<void(const Progress&)> progress;
};

struct ThreadTiming {
  std::uint64_t process = 0;  ///< Its rank, where several share the work.
  std::uint64_t chunks = 0;
  std::uint64_t events = 0;
  double read_seconds = 0;
  double decode_seconds = 0;
  double wait_seconds = 0;
  double in_order_seconds = 0;
  double worker_seconds = 0;
};

struct ScanReport {
  std::uint64_t events = 0;
  /// The times of the earliest and the latest event that was read, in the scan's unit.
  std::optional<trace::Window> span;
  /// The archive's and the plan's too.
  trace::Findings findings;
  std::vector<ThreadTiming> threads;
};

/// `worker_of(thread)` is called once on each of `plan.threads` threads. Damage throws `DamageError` unless the
/// archive is being salvaged. No unit starts more than a few units after the oldest that is still unfinished, which
/// bounds what workers must hold to put their results in order.
ScanReport scan(const ScanPlan& plan, const ScanOptions& options,
                const std::function<ScanWorker&(unsigned)>& worker_of);

/// Scans with a `Worker(arguments...)` for each thread, and leaves them in `workers` for their results.
template <class Worker, class... Arguments>
ScanReport scan_with(std::deque<Worker>& workers, const ScanPlan& plan, const ScanOptions& options,
                     Arguments&&... arguments) {
  for (unsigned thread = 0; thread < plan.threads; ++thread) workers.emplace_back(arguments...);
  return scan(plan, options, [&](unsigned thread) -> ScanWorker& { return workers[thread]; });
}

}  // namespace otfmill::scan
