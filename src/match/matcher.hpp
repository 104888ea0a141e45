// All communication of a trace, matched. MPI's ordering rule counts from the start of the run and a message's partner
// may be anywhere, so this is always of the whole trace: a selection applies to what is made from it.
//
// Where MPI ranks share the work, each gets the messages that its processes receive, and some of the collectives.
#pragma once

#include <functional>
#include <memory>

#include "match/channels.hpp"
#include "match/collective_series.hpp"
#include "match/record_reader.hpp"
#include "match/requests.hpp"
#include "match/thread_times.hpp"

namespace otfmill::match {

/// Writes what follows from messages and collectives to spools. Each thread has its own.
class MatchWriter {
 public:
  MatchWriter() = default;
  MatchWriter(const MatchWriter&) = delete;
  MatchWriter& operator=(const MatchWriter&) = delete;
  virtual ~MatchWriter() = default;

  virtual void add_message(const Operation& send, const Operation& receive) = 0;
  virtual void add_collective(std::span<const Operation> parts) = 0;
  virtual void flush() = 0;
};

class Matcher {
 public:
  /// Adds its consumers to the scanner.
  explicit Matcher(scan::Scanner& scanner);

  /// Call it before the pass.
  Matcher& want(Wanted more) {
    reader_.want(more);
    return *this;
  }

  using MakeWriter = std::function<std::unique_ptr<MatchWriter>(unsigned thread)>;
  /// Call it before the pass. Right after that, one round of matching feeds all writers, and leaves `notes`.
  void feed(MakeWriter make) {
    want({.messages = true, .collectives = true});
    make_writers_.push_back(std::move(make));
  }

  // The rest is for after the pass.

  /// By location.
  [[nodiscard]] const std::vector<LocationFacts>& facts() const { return reader_.states(); }
  /// By process: its first thread that has events, or `no_index`.
  [[nodiscard]] const std::vector<std::uint32_t>& main_threads() const { return main_threads_; }
  /// From the first event of any thread to the last.
  [[nodiscard]] trace::Window span() const { return span_; }
  /// See `measured_run`.
  [[nodiscard]] trace::Window run() const { return run_; }
  /// Whether the location is its process's main thread, or communicates.
  [[nodiscard]] bool is_lead_thread(const trace::Location& location) const {
    return main_threads_[location.process] == location.index || facts()[location.index].uses_mpi;
  }
  /// The rank that has read the process.
  [[nodiscard]] std::size_t owner_of(std::uint32_t process) const;

  /// Messages come in lanes, which threads may match side by side. They do not depend on threads or memory.
  [[nodiscard]] std::size_t lanes() const { return lane_starts_.size() - 1; }
  [[nodiscard]] std::uint64_t message_bytes() const { return operations_.sends.bytes() + operations_.receives.bytes(); }
  void each_message(std::size_t lane, const VisitMessage& visit, Oddities& found) const;

  /// These call `make_visitor(thread)` for each portion of the work, on all threads.
  Oddities each_message(const std::function<VisitMessage(unsigned thread)>& make_visitor) const;
  Oddities each_collective(const std::function<VisitCollective(unsigned thread)>& make_visitor) const;

  /// By location: the waits inside this rank's processes.
  scan::Spools<Candidate> process_waits;
  /// By location, for this rank's processes.
  std::vector<ThreadTimes> thread_times;
  /// Of this rank's processes: those requests that were never completed.
  Oddities oddities;
  /// On the oddities of all ranks, if there were writers to feed.
  base::Notes notes;

 private:
  void find_spans();
  void join_all();
  std::uint64_t join(std::uint32_t process);
  void unite_uneven_series();
  void make_lanes();
  void feed_writers();

  const scan::Scanner& scanner_;
  const Roles& roles_;
  RecordReader& reader_;
  std::vector<MakeWriter> make_writers_;
  std::vector<std::uint32_t> main_threads_;
  trace::Window span_{0, 0};
  trace::Window run_{0, 0};
  OperationSpools operations_;
  std::mutex counting_;
  /// The fewest and the most parts that a process has. In the end, only where those differ.
  std::map<CollectiveSeries, std::pair<std::uint64_t, std::uint64_t>> part_counts_;
  std::vector<scan::Spools<Operation>::Key> pairs_;
  std::vector<std::size_t> lane_starts_{0};
};

/// Whether the filter keeps the location of an operation, and the function that posts or completes it. Time plays no
/// part.
bool keeps_operation(const trace::Filter& filter, const Operation& operation, std::uint32_t location);

/// The same for either end of a message.
inline bool keeps_either_end(const trace::Filter& filter, const Operation& send, const Operation* receive) {
  return keeps_operation(filter, send, send.posting.location) ||
         (receive != nullptr && keeps_operation(filter, *receive, receive->completing.location));
}

}  // namespace otfmill::match
