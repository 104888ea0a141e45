#include "record/mpi/clock_sync.hpp"

#include <sched.h>

#include <map>

#include "record/file_system.hpp"
#include "record/live/clock.hpp"

namespace otfmill::record {
namespace {

constexpr int sync_rounds = 32;

/// It yields after a while, in case the sender needs this core.
std::int64_t receive_ticks(int sender, MPI_Comm comm) {
  std::int64_t ticks = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Irecv(&ticks, 1, MPI_INT64_T, sender, 0, comm, &request);
  int done = 0;
  for (std::int64_t polls = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0; ++polls) {
    constexpr int eager_polls = 200;
    if (polls > eager_polls) ::sched_yield();
  }
  return ticks;
}

std::int64_t send_ticks(int receiver, MPI_Comm comm) {
  const auto ticks = static_cast<std::int64_t>(Clock::now());
  PMPI_Send(&ticks, 1, MPI_INT64_T, receiver, 0, comm);
  return ticks;
}

}  // namespace

ClockSync::ClockSync(const Team& team, const std::string& host) : team_(team) {
  const std::string clock =
      host + kernel_file("/proc/sys/kernel/random/boot_id") + (Clock::is_cpu_counter() ? "1" : "0");
  const std::uint64_t own = std::hash<std::string>{}(clock);
  std::vector<std::uint64_t> clocks(team.rank() == 0 ? team.size() : 0);
  PMPI_Gather(&own, 1, MPI_UINT64_T, clocks.data(), 1, MPI_UINT64_T, 0, team.comm());

  std::vector<int> leaders;
  std::map<std::uint64_t, int> leader_of_clock;
  for (int rank = 0; rank < std::ssize(clocks); ++rank) {
    leaders.push_back(leader_of_clock.try_emplace(clocks[rank], rank).first->second);
    if (rank != 0 && leaders.back() == rank) other_leaders_.push_back(rank);
  }
  PMPI_Scatter(leaders.data(), 1, MPI_INT, &leader_, 1, MPI_INT, 0, team.comm());
}

std::optional<MeasuredOffset> ClockSync::measure() const {
  std::optional<MeasuredOffset> offset;
  for (const int leader : other_leaders_) answer(leader);
  if (team_.rank() != 0 && team_.rank() == leader_) offset = ask();
  team_.barrier();
  return offset;
}

void ClockSync::answer(int leader) const {
  send_ticks(leader, team_.comm());
  for (int round = 0; round < sync_rounds; ++round) {
    receive_ticks(leader, team_.comm());
    send_ticks(leader, team_.comm());
  }
}

/// Rank 0 reads its clock between our send and our receive. The quickest round bounds that moment best.
MeasuredOffset ClockSync::ask() const {
  receive_ticks(0, team_.comm());
  MeasuredOffset best;
  std::int64_t quickest = INT64_MAX;
  for (int round = 0; round < sync_rounds; ++round) {
    const std::int64_t sent = send_ticks(0, team_.comm());
    const std::int64_t reference = receive_ticks(0, team_.comm());
    const std::int64_t round_trip = static_cast<std::int64_t>(Clock::now()) - sent;
    if (round_trip >= quickest) continue;
    quickest = round_trip;
    best.ticks = sent + round_trip / 2;
    best.offset = reference - best.ticks;
  }
  return best;
}

}  // namespace otfmill::record
