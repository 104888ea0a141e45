#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "otfmill/record.h"
#include "record/live/process_files.hpp"
#include "record/options.hpp"

namespace otfmill::record {

/// What otfmill/record.h calls. Its `levels` says what is being recorded now.
extern otfmill_recorder_v1 api_table;
/// Has its functions take an `EventsLock`. Without --stacks they do not even test for that.
void lock_events_in_api();

/// In `levels` beside the public ones, whenever recording is on: regions, counters and notes.
constexpr unsigned structure_level = 1U << 8;

inline bool tracing(unsigned levels) { return (__atomic_load_n(&api_table.levels, __ATOMIC_RELAXED) & levels) != 0; }

/// This process's part of a recording. Nothing here throws into the program: a failure stops the recording.
class Recording {
 public:
  /// Null if none was asked for. It is never destroyed, since threads may outlive `main`.
  static Recording* instance();

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const RecordingPaths& paths() const { return paths_; }
  [[nodiscard]] const ClockReading& start() const { return start_; }
  [[nodiscard]] const std::string& host() const { return options_.host; }
  [[nodiscard]] bool stopped() const { return stopped_; }
  [[nodiscard]] bool has_begun() const { return files_ != nullptr; }
  [[nodiscard]] int rank() const { return rank_; }
  /// 0 until MPI has started.
  [[nodiscard]] int ranks() const { return ranks_.load(std::memory_order_acquire); }

  /// Returns whether that changed anything.
  bool set_paused(bool paused);
  void set_levels(unsigned levels, bool on);

  /// These give an undefined id once the recording has stopped.
  RegionId define_region(std::string_view name, Paradigm paradigm, RegionRole role);
  MetricId define_counter(std::string_view name, std::string_view unit);
  StringId define_string(std::string_view text);

  void append(const JournalEntry& entry);
  void append_clock_reading();

  /// Calls `use(ProcessFiles&)` unless the recording has stopped, and returns whether it succeeded.
  template <class Use>
  bool with_files(Use use) {
    if (stopped_) return false;
    const int program_errno = errno;
    try {
      use(files());
    } catch (const std::exception& failure) {
      fail(failure.what());
    }
    errno = program_errno;
    return !stopped_;
  }

  /// Takes this process's place in the unfinished recording. It alone throws: `FileError`, for any failure so far.
  void join(int rank, int ranks, int clock_leader);
  /// Ends the recording as planned.
  void close();
  /// Ends it and removes this process's files.
  void discard();
  /// Whether no rank has warned of a failure yet. If so, the caller must.
  [[nodiscard]] bool claim_warning() const;

  void at_exit();
  /// In a child of `fork`, which has none of the other threads and must take none of their locks.
  void leave_to_parent();

 private:
  explicit Recording(Options options);

  ProcessFiles& files();
  void keep_files_fresh(bool for_host);
  void fail(const std::string& reason);
  /// Returns false if it had stopped before.
  bool stop();
  void publish_levels();

  Options options_;
  RecordingPaths paths_;
  ClockReading start_;
  int rank_ = 0;
  std::atomic<int> ranks_ = 0;
  std::atomic<bool> stopped_ = false;
  bool forked_ = false;

  std::mutex switch_mutex_;
  bool paused_;
  unsigned levels_;
  std::string early_failure_;

  std::mutex files_mutex_;
  std::atomic<ProcessFiles*> files_ = nullptr;

  std::mutex definitions_mutex_;
  std::map<Journal::Region, RegionId> regions_;
  std::map<Journal::Counter, MetricId> counters_;
  std::map<std::string, StringId, std::less<>> recent_strings_;
  std::uint32_t strings_ = 0;
};

}  // namespace otfmill::record
