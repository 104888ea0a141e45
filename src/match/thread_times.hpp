#pragma once

#include "match/records.hpp"

namespace otfmill::match {

/// What one thread did in the part of the run that counts for efficiency.
struct ThreadTimes {
  std::int64_t alive = 0;  ///< Between its first event and its last.
  std::int64_t in_mpi = 0;
  std::int64_t in_barriers = 0;
  std::int64_t idle = 0;  ///< Between the teams that it works in.
};

/// Sums one thread's times from its records.
class ThreadClock {
 public:
  ThreadClock(trace::Window run, trace::Window span) : counted_(span.within(run)), covered_until_(counted_.from) {
    times.alive = counted_.length();
  }

  /// Returns the thread's time outside MPI before the record's call.
  std::int64_t add(const Record& record, Role role) {
    const trace::Window call = counted_.within({record.call_start, record.call_end});
    if (std::exchange(last_call_, record.call_event) != record.call_event || !is_mpi(role))
      work_ = std::max(work_, std::min(call.from, counted_.to) - counted_.from - times.in_mpi);
    if (is_mpi(role) && call.length() > 0 && call.to > covered_until_)
      times.in_mpi += call.to - std::max(call.from, std::exchange(covered_until_, call.to));
    if (role == Role::thread_barrier && record.kind() == EventKind::enter)
      times.in_barriers += std::min(call.length(), static_cast<std::int64_t>(record.id));
    follow_teams(record);
    return work_;
  }

  ThreadTimes times;

 private:
  void follow_teams(const Record& record) {
    if (record.kind() == EventKind::thread_fork && teams_ == 0) is_master_ = true;
    if (record.kind() == EventKind::thread_team_end && --teams_ == 0) idle_since_ = record.time();
    if (record.kind() == EventKind::thread_team_begin && teams_++ == 0 && !is_master_)
      times.idle += counted_.within({idle_since_, record.time()}).length();
  }

  trace::Window counted_;
  std::int64_t covered_until_;
  std::uint64_t last_call_ = UINT64_MAX;
  std::int64_t work_ = 0;
  bool is_master_ = false;
  int teams_ = 0;
  std::int64_t idle_since_ = INT64_MIN;
};

}  // namespace otfmill::match
