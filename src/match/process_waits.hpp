// The waits inside one process: of threads for each other, of the host for a device, and of a device for the host.
#pragma once

#include <map>

#include "match/record_reader.hpp"

namespace otfmill::match {

/// Takes one process's records in their order.
class ThreadWaits {
 public:
  /// `life` is the span of the process's main thread.
  ThreadWaits(const Roles& roles, trace::Window life, scan::Spools<Candidate>::Writer& out)
      : roles_(roles), life_(life), out_(out) {}

  void add(const Record& record);
  void finish();

 private:
  struct Thread {
    std::vector<std::uint32_t> teams;
    int forks = 0;
    std::optional<std::int64_t> idle_since;
  };
  struct Moment {
    std::int64_t time = 0;
    std::uint32_t location = no_index;
    std::uint32_t order = 0;
  };
  using Moments = std::map<std::pair<std::uint32_t, std::uint64_t>, Moment>;

  void enter_barrier(const Record& call);
  void close_barrier(std::vector<Record>& calls);
  void begin_team(const Record& record);
  void wait_until(const Record& record, Moment moment, WaitPattern pattern);
  void wait_for_sequence(const Record& record, Moments& moments, WaitPattern pattern);

  const Roles& roles_;
  trace::Window life_;
  scan::Spools<Candidate>::Writer& out_;
  std::map<std::uint32_t, Thread> threads_;
  /// By team and region: the calls that have arrived.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Record>> barriers_;
  Moment last_fork_;
  Moments releases_;
  Moments creations_;
  Moments thread_ends_;
};

/// Traces do not link a launch with its kernel, or a synchronising call with what it waited for. Times decide.
class DeviceWaits {
 public:
  DeviceWaits(const trace::Locations& locations, const Roles& roles, trace::Window life,
              scan::Spools<Candidate>::Writer& out)
      : locations_(locations), roles_(roles), life_(life), out_(out) {}

  void add(const Record& record);

 private:
  struct Stream {
    std::int64_t end;          ///< Of its latest kernel or copy.
    std::int64_t earlier_end;  ///< Of the one before.
  };

  void begin_activity(const Record& record, std::int64_t end);
  void end_host_call(const Record& call);

  const trace::Locations& locations_;
  const Roles& roles_;
  trace::Window life_;
  scan::Spools<Candidate>::Writer& out_;
  std::map<std::uint32_t, Stream> streams_;
  std::optional<Record> last_launch_;
  /// The kernels that were launched and have not begun.
  std::int64_t queued_ = 0;
};

}  // namespace otfmill::match
