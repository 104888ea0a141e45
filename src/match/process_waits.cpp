#include "match/process_waits.hpp"

#include <algorithm>

namespace otfmill::match {
namespace {

void add_wait(scan::Spools<Candidate>::Writer& out, const Wait& wait) {
  if (wait.start < wait.end && wait.peer != wait.location && wait.peer != no_index) out.add({wait.location, 0}, {wait});
}

}  // namespace

void ThreadWaits::add(const Record& record) {
  using enum EventKind;
  const Moment now{record.time(), record.location, record.tag};
  switch (record.kind()) {
    case enter:
      if (roles_[record.region] == Role::thread_barrier) enter_barrier(record);
      return;
    case thread_fork:
      ++threads_[record.location].forks;
      last_fork_ = now;
      return;
    case thread_join: --threads_[record.location].forks; return;
    case thread_team_begin: return begin_team(record);
    case thread_team_end: {
      Thread& thread = threads_[record.location];
      if (!thread.teams.empty()) thread.teams.pop_back();
      if (thread.teams.empty() && thread.idle_since) thread.idle_since = now.time;
      return;
    }
    case thread_release_lock:
    case omp_release_lock: releases_[{record.context, record.id}] = now; return;
    case thread_acquire_lock:
    case omp_acquire_lock:
      if (const Moment release = releases_[{record.context, record.id}]; release.order + 1 == record.tag)
        wait_until(record, release, WaitPattern::lock_contention);
      return;
    case thread_create: creations_[{record.context, record.id}] = now; return;
    case thread_end: thread_ends_[{record.context, record.id}] = now; return;
    case thread_wait: return wait_for_sequence(record, thread_ends_, WaitPattern::thread_join);
    case thread_begin: return wait_for_sequence(record, creations_, WaitPattern::management);
    default: return;
  }
}

void ThreadWaits::wait_until(const Record& record, Moment moment, WaitPattern pattern) {
  add_wait(out_, {record.call_start, std::min(moment.time, record.call_end), record.location, moment.location,
                  record.region, pattern});
}

void ThreadWaits::wait_for_sequence(const Record& record, Moments& moments, WaitPattern pattern) {
  const auto found = moments.extract({record.context, record.id});
  if (!found) return;
  if (pattern == WaitPattern::thread_join) return wait_until(record, found.mapped(), pattern);
  add_wait(out_, {life_.from, found.mapped().time, record.location, found.mapped().location, no_index, pattern});
}

void ThreadWaits::begin_team(const Record& record) {
  Thread& thread = threads_[record.location];
  if (thread.teams.empty() && thread.forks <= 0 && last_fork_.location != no_index) {
    add_wait(out_, {thread.idle_since.value_or(life_.from), last_fork_.time, record.location, last_fork_.location,
                    no_index, WaitPattern::idle_thread});
    thread.idle_since = record.time();
  }
  thread.teams.push_back(record.context);
}

// All threads enter a barrier before any leaves it, so a call that begins later than that belongs to the next.
void ThreadWaits::enter_barrier(const Record& call) {
  const Thread& thread = threads_[call.location];
  std::vector<Record>& arrived = barriers_[{thread.teams.empty() ? no_index : thread.teams.back(), call.region}];
  const auto is_over = [&](const Record& other) {
    return other.location == call.location || other.call_end < call.call_start;
  };
  if (std::ranges::any_of(arrived, is_over)) close_barrier(arrived);
  arrived.push_back(call);
}

void ThreadWaits::close_barrier(std::vector<Record>& calls) {
  for (const Record& call : calls) {
    // A thread may run tasks in a barrier, and waits only for the rest.
    const std::int64_t end = calls.back().call_start;
    const std::int64_t busy = call.call_end - call.call_start - static_cast<std::int64_t>(call.id);
    add_wait(out_, {call.call_start + busy, end, call.location, calls.back().location, call.region,
                    WaitPattern::wait_at_thread_barrier});
  }
  calls.clear();
}

void ThreadWaits::finish() {
  for (auto& [team, calls] : barriers_) close_barrier(calls);
  for (const auto& [location, thread] : threads_) {
    if (thread.idle_since && thread.teams.empty())
      add_wait(out_, {*thread.idle_since, life_.to, location, last_fork_.location, no_index, WaitPattern::idle_thread});
  }
}

void DeviceWaits::add(const Record& record) {
  using enum EventKind;
  if (locations_[record.location].type == LocationType::accelerator_stream) {
    if (record.kind() == enter) begin_activity(record, record.call_end);
    if (record.kind() == rma_put || record.kind() == rma_get) begin_activity(record, INT64_MAX);
    const bool ends_copy = record.kind() == rma_op_complete_blocking || record.kind() == rma_op_complete_non_blocking;
    if (ends_copy && streams_.contains(record.location)) streams_.at(record.location).end = record.time();
  } else if (const Role role = roles_[record.region]; role >= Role::device_launch) {
    if (record.kind() == leave) return end_host_call(record);
    if (record.kind() != enter) return;
    last_launch_ = record;
    queued_ += role == Role::device_launch ? 1 : 0;
  }
}

// A stream was short of work if the host's latest launch had not returned when the stream fell idle. While kernels
// queue up, a short gap is the device's own.
void DeviceWaits::begin_activity(const Record& record, std::int64_t end) {
  constexpr std::int64_t short_gap_ns = 50'000;
  Stream& stream = streams_.try_emplace(record.location, Stream{life_.from, life_.from}).first->second;
  const std::int64_t idle_since = std::min(stream.end, record.time());
  const bool had_work = queued_ > 1 && record.time() - idle_since < short_gap_ns;
  if (last_launch_ && !had_work) {
    // A call that copies and has not returned is itself waiting for the stream.
    const bool blocks = roles_[last_launch_->region] == Role::device_copy && last_launch_->call_end > record.time();
    const std::int64_t ready = blocks ? last_launch_->call_start : std::min(last_launch_->call_end, record.time());
    add_wait(out_, {idle_since, ready, record.location, last_launch_->location, no_index, WaitPattern::management});
  }
  if (record.kind() == EventKind::enter) queued_ = std::max<std::int64_t>(queued_ - 1, 0);
  stream = {stream.end == INT64_MAX ? end : std::max(end, stream.end), idle_since};
}

// The device's clock is only roughly that of the host, so its work may seem to end a little after the call.
void DeviceWaits::end_host_call(const Record& call) {
  constexpr std::int64_t least_slack_ns = 2'000;
  const std::int64_t latest = call.call_end + std::max(least_slack_ns, (call.call_end - call.call_start) / 100);
  Wait wait{call.call_start, call.call_start, call.location, no_index, call.region, WaitPattern::wait_for_device};
  for (const auto& [location, stream] : streams_) {
    const std::int64_t end = stream.end <= latest ? stream.end : stream.earlier_end;
    if (end > wait.end && (stream.end <= latest || roles_[call.region] == Role::device_wait))
      std::tie(wait.end, wait.peer) = std::tie(end, location);
  }
  wait.end = std::min(wait.end, call.call_end);
  add_wait(out_, wait);
  if (roles_[call.region] == Role::device_wait) queued_ = 0;
}

}  // namespace otfmill::match
