#include "record/live/recording.hpp"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "otfmill/error.hpp"
#include "record/file_system.hpp"
#include "record/launcher.hpp"
#include "record/live/clock.hpp"
#include "record/live/sampler.hpp"
#include "record/live/system.hpp"
#include "record/live/thread_recorder.hpp"
#include "record/liveness.hpp"

namespace otfmill::record {
namespace {

using Kind = JournalEntry::Kind;

constexpr std::size_t longest_text = 4096;
/// A process's mapping table must fit into one chunk.
constexpr std::uint32_t most_strings = 1'000'000;
constexpr std::size_t most_recent_strings = 1024;

std::string clipped(std::string_view text) { return std::string(text.substr(0, longest_text)); }

JournalEntry clock_entry(const ClockReading& reading) {
  return {Kind::clock, {reading.ticks, reading.monotonic_ns, reading.realtime_ns}};
}

bool changed_since(const std::string& path, std::int64_t realtime_ns) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_mtime >= realtime_ns / 1'000'000'000 - 1;
}

__attribute__((constructor)) void begin_with_process() {
  if (Recording::instance() != nullptr) sampler::current_thread();
}

/// Another library's destructor may yet call MPI_Finalize. A handler that is registered now runs after them all.
__attribute__((destructor)) void end_with_process() {
  if (Recording::instance() != nullptr) ::on_exit([](int, void*) { Recording::instance()->at_exit(); }, nullptr);
}

}  // namespace

Recording* Recording::instance() {
  static Recording* const recording = []() -> Recording* {
    if (environment_value(setting::output.variable).empty()) return nullptr;
    try {
      return new Recording(options_from_environment());
    } catch (const std::exception& failure) {
      if (is_first_launched_rank()) warn(std::string(failure.what()) + "; nothing is recorded");
      return nullptr;
    }
  }();
  return recording;
}

Recording::Recording(Options options)
    : options_(std::move(options)),
      paths_{absolute_path(options_.output)},
      paused_(options_.paused),
      levels_(options_.levels) {
  if (options_.host.empty()) options_.host = host_name();
  Clock::choose(options_.monotonic_clock);
  start_ = Clock::reading();
  ::pthread_atfork(nullptr, nullptr, [] { instance()->leave_to_parent(); });
  if (options_.stacks) {
    lock_events_in_api();
    sampler::enable();
  }
  publish_levels();
}

void Recording::publish_levels() {
  __atomic_store_n(&api_table.levels, paused_ || stopped_ ? 0 : levels_ | structure_level, __ATOMIC_RELAXED);
}

bool Recording::set_paused(bool paused) {
  if (stopped_) return false;
  const std::lock_guard lock(switch_mutex_);
  const bool changed = std::exchange(paused_, paused) != paused;
  publish_levels();
  return changed;
}

void Recording::set_levels(unsigned levels, bool on) {
  if (stopped_) return;
  const std::lock_guard lock(switch_mutex_);
  levels_ = (on ? levels_ | levels : levels_ & ~levels) & OTFMILL_TRACE_ALL;
  publish_levels();
}

ProcessFiles& Recording::files() {
  if (ProcessFiles* const files = files_) return *files;
  const std::lock_guard lock(files_mutex_);
  if (files_ == nullptr) {
    auto files = std::make_unique<ProcessFiles>(paths_.directory);
    files->append({Kind::version, {unfinished_version}});
    const ProcessIdentity process = own_identity();
    files->append({Kind::process, {process.id, process.start_time}, process.id_space});
    files->append({Kind::host, {}, host()});
    files->append(clock_entry(start_));
    files_ = files.release();
  }
  return *files_;
}

void Recording::append(const JournalEntry& entry) {
  with_files([&](ProcessFiles& files) { files.append(entry); });
}

void Recording::append_clock_reading() { append(clock_entry(Clock::reading())); }

RegionId Recording::define_region(std::string_view name, Paradigm paradigm, RegionRole role) {
  if (stopped_) return {};
  const std::lock_guard lock(definitions_mutex_);
  const RegionId next{static_cast<std::uint32_t>(regions_.size())};
  const auto [entry, added] = regions_.try_emplace({clipped(name), paradigm, role}, next);
  if (added) append({Kind::region, {static_cast<int>(paradigm), static_cast<int>(role)}, entry->first.name});
  return stopped_ ? RegionId{} : entry->second;
}

MetricId Recording::define_counter(std::string_view name, std::string_view unit) {
  const StringId unit_string = define_string(unit);
  if (!unit_string.defined()) return {};
  const std::lock_guard lock(definitions_mutex_);
  const MetricId next{static_cast<std::uint32_t>(counters_.size())};
  const auto [entry, added] = counters_.try_emplace({clipped(name), clipped(unit)}, next);
  if (added) append({Kind::counter, {unit_string.value}, entry->first.name});
  return stopped_ ? MetricId{} : entry->second;
}

StringId Recording::define_string(std::string_view text) {
  if (stopped_) return {};
  const std::lock_guard lock(definitions_mutex_);
  text = strings_ < most_strings ? text.substr(0, longest_text) : "(too many different notes)";
  if (const auto known = recent_strings_.find(text); known != recent_strings_.end()) return known->second;
  // Notes may all differ, so few are remembered. Those that the journal repeats are unified at the end.
  if (recent_strings_.size() == most_recent_strings) recent_strings_.clear();
  const StringId id{strings_++};
  recent_strings_.emplace(text, id);
  append({Kind::string, {}, std::string(text)});
  return stopped_ ? StringId{} : id;
}

void Recording::join(int rank, int ranks, int clock_leader) {
  append({Kind::rank, {rank, ranks, clock_leader}});
  const bool joined = with_files([&](ProcessFiles& files) {
    files.open(paths_.process(rank));
    if (this_thread.recorder != nullptr) files.map_tail(this_thread.recorder->events.tail());
    if (rank == clock_leader) files.beat();
  });
  if (!joined) {
    const std::lock_guard lock(switch_mutex_);
    throw FileError(early_failure_);
  }
  rank_ = rank;
  ranks_.store(ranks, std::memory_order_release);
  keep_files_fresh(rank == clock_leader);
}

void Recording::keep_files_fresh(bool for_host) {
  if (for_host) repeat_in_background(heartbeat_period, [this] { return with_files(std::mem_fn(&ProcessFiles::beat)); });
  if (files().has_unmapped_tails()) {
    repeat_in_background(std::chrono::seconds(1),
                         [this] { return with_files(std::mem_fn(&ProcessFiles::save_unmapped_tails)); });
  }
}

bool Recording::stop() {
  if (stopped_.exchange(true)) return false;
  const std::lock_guard lock(switch_mutex_);
  publish_levels();
  return true;
}

bool Recording::claim_warning() const { return ranks() == 0 || ::unlink(paths_.warning_token().c_str()) == 0; }

void Recording::fail(const std::string& reason) {
  if (!stop()) return;
  if (ranks() == 0) {
    const std::lock_guard lock(switch_mutex_);
    early_failure_ = reason;
  } else if (claim_warning()) {
    warn(reason + "; the recording stops and the program goes on. If " + paths_.archive().anchor() +
         " is missing afterwards, make room and run `otfmill recover`");
  }
  try {
    if (ProcessFiles* const files = files_) files->close(true);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the one warning is given.
  }
}

void Recording::close() {
  append_clock_reading();
  append({Kind::end});
  with_files([](ProcessFiles& files) { files.close(false); });
  stop();
}

void Recording::discard() {
  stop();
  try {
    if (ProcessFiles* const files = files_) files->discard();
  } catch (const std::exception& failure) {
    warn(failure.what());
  }
}

void Recording::at_exit() {
  if (forked_) return;
  if (ranks() > 0) {
    if (!stopped_ && claim_warning())
      warn("the program ends without MPI_Finalize; finish its trace with `otfmill recover " + paths_.directory + "`");
    return;
  }
  // A script that was launched may have left MPI to its children.
  const bool launched = environment_value(launched_process_variable) == std::to_string(::getpid());
  const bool recorded = changed_since(paths_.archive().anchor(), start_.realtime_ns) ||
                        changed_since(paths_.unfinished(), start_.realtime_ns);
  if (launched && !recorded && !stopped_ && is_first_launched_rank())
    warn("the program never started MPI, so nothing was recorded");
}

void Recording::leave_to_parent() {
  // Before anything is recorded, it may well be the child that starts MPI.
  if (!has_begun()) return;
  forked_ = true;
  stopped_ = true;
  publish_levels();
  if (this_thread.recorder == nullptr) return;
  this_thread.recorder->events.tail().detach();
  // The sampler's thread may have been in the middle of changing them.
  std::ignore = this_thread.recorder->contexts.release();
}

}  // namespace otfmill::record
