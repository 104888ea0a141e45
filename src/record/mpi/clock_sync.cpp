#include "record/mpi/clock_sync.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "record/live/clock.hpp"
#include "record/live/system.hpp"

namespace otfmill::record {
namespace {

constexpr int sync_rounds = 32;

void poll_until_done(MPI_Request& request, auto pause) {
  int done = 0;
  for (int polls = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0; ++polls) pause(polls);
}

/// It yields after a while, in case the sender needs this core.
std::int64_t receive_ticks(int sender, MPI_Comm comm) {
  std::int64_t ticks = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Irecv(&ticks, 1, MPI_INT64_T, sender, 0, comm, &request);
  poll_until_done(request, [](int polls) {
    constexpr int eager_polls = 200;
    if (polls > eager_polls) ::sched_yield();
  });
  return ticks;
}

std::int64_t send_ticks(int receiver, MPI_Comm comm) {
  const auto ticks = static_cast<std::int64_t>(Clock::now());
  PMPI_Send(&ticks, 1, MPI_INT64_T, receiver, 0, comm);
  return ticks;
}

}  // namespace

void patient_barrier(MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Ibarrier(comm, &request);
  poll_until_done(request, [](int) { ::usleep(50); });
}

ClockSync::ClockSync(MPI_Comm comm, const std::string& host) : comm_(comm) {
  int ranks = 0;
  PMPI_Comm_rank(comm, &rank_);
  PMPI_Comm_size(comm, &ranks);
  const std::string clock =
      host + kernel_file("/proc/sys/kernel/random/boot_id") + (Clock::is_cpu_counter() ? "1" : "0");
  const std::uint64_t own = std::hash<std::string>{}(clock);
  std::vector<std::uint64_t> clocks(ranks);
  PMPI_Allgather(&own, 1, MPI_UINT64_T, clocks.data(), 1, MPI_UINT64_T, comm);

  leader_ = static_cast<int>(std::find(clocks.begin(), clocks.end(), own) - clocks.begin());
  std::set<std::uint64_t> seen = {clocks.front()};
  for (int rank = 0; rank_ == 0 && rank < ranks; ++rank) {
    if (seen.insert(clocks[rank]).second) other_leaders_.push_back(rank);
  }
}

std::optional<MeasuredOffset> ClockSync::measure() const {
  std::optional<MeasuredOffset> offset;
  for (const int leader : other_leaders_) answer(leader);
  if (rank_ != 0 && rank_ == leader_) offset = ask();
  patient_barrier(comm_);
  return offset;
}

void ClockSync::answer(int leader) const {
  send_ticks(leader, comm_);
  for (int round = 0; round < sync_rounds; ++round) {
    receive_ticks(leader, comm_);
    send_ticks(leader, comm_);
  }
}

/// Rank 0 reads its clock between our send and our receive. The quickest round bounds that moment best.
MeasuredOffset ClockSync::ask() const {
  receive_ticks(0, comm_);
  MeasuredOffset best;
  std::int64_t quickest = INT64_MAX;
  for (int round = 0; round < sync_rounds; ++round) {
    const std::int64_t sent = send_ticks(0, comm_);
    const std::int64_t reference = receive_ticks(0, comm_);
    const std::int64_t round_trip = static_cast<std::int64_t>(Clock::now()) - sent;
    if (round_trip >= quickest) continue;
    quickest = round_trip;
    best.ticks = sent + round_trip / 2;
    best.offset = reference - best.ticks;
  }
  return best;
}

}  // namespace otfmill::record
