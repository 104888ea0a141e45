// A sensor's ledger needs the calls of all its threads in time order. So the chunks of a host are read in the order of
// their first events, and merged as far as all threads have got. That holds about one chunk of each thread in memory.

#include "analysis/energy/sharing.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <queue>

#include "analysis/kept_names.hpp"
#include "base/threads.hpp"
#include "scan/scan.hpp"

namespace otfmill::analysis {
namespace {

constexpr std::int64_t unknown_start = trace::Window{}.from;

struct ActivityChange {
  std::int64_t time;
  std::uint32_t activity;
  bool enters;
};

/// Of one piece. The sensors that cover its thread share it.
using ActivityChanges = std::shared_ptr<const std::vector<ActivityChange>>;

/// A thread's file, and when its chunks start.
struct TimedFile {
  scan::EventFile file;
  std::vector<std::int64_t> starts;  ///< Empty if that is not known.

  [[nodiscard]] std::int64_t start_of(std::uint64_t chunk) const {
    return starts.empty() ? unknown_start : starts[chunk];
  }
};

class SensorMerge {
 public:
  SensorMerge(const EnergyCurve& curve, trace::Window window) : ledger_(std::in_place, curve, window) {}

  /// Returns the thread's number. `file` must outlive this.
  std::uint32_t add_thread(const TimedFile& file) {
    const auto number = static_cast<std::uint32_t>(lanes_.size());
    lanes_.push_back({.file = &file});
    turns_.emplace(file.start_of(0), number);
    return number;
  }

  /// Pieces may come in any order, and on any thread.
  void add(std::uint32_t thread, std::uint64_t chunk, ActivityChanges changes) {
    const std::lock_guard lock(mutex_);
    lanes_[thread].arrived.emplace(chunk, std::move(changes));
    while (!turns_.empty() && take_turn()) {
    }
    if (turns_.empty()) close();
  }

  std::vector<EnergyShare> finish() {
    while (!turns_.empty()) {
      // A location whose definitions are damaged gives no pieces.
      if (!take_turn()) turns_.pop();
    }
    close();
    return std::move(shares_);
  }

 private:
  struct Lane {
    const TimedFile* file;
    std::map<std::uint64_t, ActivityChanges> arrived{};
    std::uint64_t chunk = 0;
    std::size_t next = 0;  ///< In the chunk's changes.
    EnergyLedger::Account account = EnergyLedger::idle;
  };
  using Turn = std::pair<std::int64_t, std::uint32_t>;

  /// Lets the thread that is furthest behind catch up with the next. Returns false if its piece has not arrived.
  bool take_turn() {
    const std::uint32_t thread = turns_.top().second;
    Lane& lane = lanes_[thread];
    const auto piece = lane.arrived.find(lane.chunk);
    if (piece == lane.arrived.end()) return false;
    turns_.pop();
    const std::int64_t until = turns_.empty() ? trace::Window{}.to : turns_.top().first;
    const std::vector<ActivityChange>& changes = *piece->second;
    for (; lane.next < changes.size() && changes[lane.next].time <= until; ++lane.next) {
      const ActivityChange& change = changes[lane.next];
      ledger_->change(change.time, lane.account, change.activity, change.enters);
    }
    if (lane.next < changes.size()) {
      turns_.emplace(changes[lane.next].time, thread);
      return true;
    }
    lane.arrived.erase(piece);
    lane.next = 0;
    if (++lane.chunk < lane.file->file.end_chunk) turns_.emplace(lane.file->start_of(lane.chunk), thread);
    return true;
  }

  void close() {
    if (ledger_) shares_ = ledger_->close();
    ledger_.reset();
  }

  std::mutex mutex_;
  std::optional<EnergyLedger> ledger_;
  std::vector<Lane> lanes_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<EnergyShare> shares_;
};

/// By location: the merges that take its pieces, and its number in each.
using MergesByLocation = std::vector<std::vector<std::pair<SensorMerge*, std::uint32_t>>>;

class EnergyWorker : public scan::ScanWorker {
 public:
  EnergyWorker(const trace::Filter& filter, const KeptNames& names, const MergesByLocation& merges)
      : filter_(filter), names_(names), merges_(merges) {}

  void process(const scan::Piece& piece) override {
    const auto changes = std::make_shared<const std::vector<ActivityChange>>(changes_in(piece));
    for (const auto& [merge, thread] : merges_[piece.location->index]) merge->add(thread, piece.chunk, changes);
  }

 private:
  [[nodiscard]] std::vector<ActivityChange> changes_in(const scan::Piece& piece) const {
    const bool selected = filter_.locations[piece.location->index] != 0;
    const auto activity_in = [&](std::uint32_t region) {
      const std::uint32_t name = names_[region];
      return selected && name != KeptNames::dropped ? activity::first_name + name : activity::not_selected;
    };
    std::vector<std::uint32_t> stack{activity::idle};
    for (const scan::OpenCall& call : piece.open_before) {
      stack.push_back(call.event == 0 ? activity::idle : activity_in(call.region));
    }
    std::vector<ActivityChange> changes;
    changes.reserve(2 * piece.calls.size() + piece.open_after.size());
    const auto leave = [&](std::int64_t time) {
      stack.pop_back();
      changes.push_back({time, stack.back(), false});
    };
    for (std::size_t event = 0; event < piece.size(); ++event) {
      if (piece.steps[event] > 0) {
        stack.push_back(activity_in(piece.regions[event]));
        changes.push_back({piece.times[event], stack.back(), true});
      } else if (piece.steps[event] < 0 && stack.size() > 1) {
        leave(piece.times[event]);
      }
    }
    while (piece.calls.unfinished > 0 && stack.size() > 1) leave(piece.calls.end.back());
    return changes;
  }

  const trace::Filter& filter_;
  const KeptNames& names_;
  const MergesByLocation& merges_;
};

std::vector<TimedFile> files_of_covered_threads(const trace::Archive& archive, const Sensors& sensors,
                                                unsigned threads) {
  std::vector<bool> covered(archive.locations().size());
  for (const Sensor& sensor : sensors.used) {
    for (const trace::Location* thread : sensor.threads) covered[thread->index] = true;
  }
  std::vector<TimedFile> files;
  for (const scan::EventFile& file : sensors.files) {
    if (covered[file.location->index] && file.end_chunk > 0) files.push_back({file, {}});
  }
  base::parallel_for(files.size(), threads, [&](std::size_t index, unsigned /*thread*/) {
    if (files[index].file.end_chunk > 1) files[index].starts = scan::chunk_starts(archive, files[index].file);
  });
  return files;
}

scan::ScanPlan plan_in_time_order(const trace::Archive& archive, const std::vector<TimedFile>& files,
                                  unsigned threads) {
  std::vector<scan::EventFile> event_files;
  event_files.reserve(files.size());
  for (const TimedFile& timed : files) event_files.push_back(timed.file);
  scan::ScanPlan plan(archive, trace::Filter(archive), std::move(event_files), threads, {});
  using Order = std::pair<std::string_view, std::int64_t>;
  const auto order = [&](scan::ScanPlan::Chunk chunk) {
    return Order(files[chunk.file].file.location->host, files[chunk.file].start_of(chunk.index));
  };
  std::stable_sort(plan.chunks.begin(), plan.chunks.end(), [&](auto a, auto b) { return order(a) < order(b); });
  return plan;
}

}  // namespace

std::vector<std::vector<EnergyShare>> share_energy(const trace::Archive& archive, const trace::Filter& filter,
                                                   const Sensors& sensors, const ReadOptions& read) {
  const unsigned threads = base::thread_count(read.threads);
  const std::vector<TimedFile> files = files_of_covered_threads(archive, sensors, threads);
  std::vector<const TimedFile*> file_by_location(archive.locations().size());
  for (const TimedFile& timed : files) file_by_location[timed.file.location->index] = &timed;

  std::deque<SensorMerge> merges;
  MergesByLocation merges_by_location(archive.locations().size());
  for (const Sensor& sensor : sensors.used) {
    SensorMerge& merge = merges.emplace_back(sensor.curve, filter.window);
    for (const trace::Location* thread : sensor.threads) {
      if (const TimedFile* file = file_by_location[thread->index])
        merges_by_location[thread->index].emplace_back(&merge, merge.add_thread(*file));
    }
  }

  const KeptNames names(archive.regions(), filter.regions);
  scan::ScanOptions options;
  options.stacks = true;
  options.progress = read.progress;
  std::deque<EnergyWorker> workers;
  // Its findings are among those that reading the sensors gave.
  scan::scan_with(workers, plan_in_time_order(archive, files, threads), options, filter, names, merges_by_location);

  std::vector<std::vector<EnergyShare>> shares;
  shares.reserve(merges.size());
  for (SensorMerge& merge : merges) shares.push_back(merge.finish());
  return shares;
}

}  // namespace otfmill::analysis
