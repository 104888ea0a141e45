#include "record/mpi/team.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "record/live/system.hpp"
#include "record/options.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {
namespace {

using TimePoint = std::chrono::steady_clock::time_point;

constexpr int words_tag = 1;

/// Returns false if the deadline passes first.
bool poll_patiently(const auto& done, TimePoint deadline = TimePoint::max()) {
  constexpr int eager_polls = 100;
  for (std::int64_t polls = 0; !done(); ++polls) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    if (polls < eager_polls) {
      ::sched_yield();
    } else {
      ::usleep(50);
    }
  }
  return true;
}

bool wait_patiently(MPI_Request& request, TimePoint deadline = TimePoint::max()) {
  const auto done = [&] {
    int completed = 0;
    return PMPI_Test(&request, &completed, MPI_STATUS_IGNORE) != MPI_SUCCESS || completed != 0;
  };
  return poll_patiently(done, deadline);
}

/// The ranks cannot talk, so the one that makes a file speaks for all.
[[noreturn]] void end_partly_recorded_job(std::uint32_t seconds, const std::string& folder) {
  const std::string token = folder + "/" + std::string(starting_prefix) + "failed";
  const bool speaks = ::open(token.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666) >= 0;
  if (!speaks) std::this_thread::sleep_for(std::chrono::seconds(10));
  warn("not all ranks are being recorded: some have not joined " + std::to_string(seconds) +
       " s after MPI_Init, so the job ends. Start every rank with `otfmill record`, or allow more time with " +
       setting::start_timeout.flag);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  ::unlink(token.c_str());
  PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  ::_exit(EXIT_FAILURE);
}

}  // namespace

Team::Team(std::uint32_t timeout_seconds, const std::string& folder) {
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  PMPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (timeout_seconds == 0) timeout_seconds = 20 + size_ / 50;
  const TimePoint deadline = std::chrono::steady_clock::now() + std::chrono::seconds(timeout_seconds);

  // Neither step can match a blocking collective of an unrecorded rank and spoil its data. The first may match its
  // MPI_Comm_dup, which is why there is a second.
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Comm_idup(MPI_COMM_WORLD, &comm_, &request);
  if (!wait_patiently(request, deadline)) end_partly_recorded_job(timeout_seconds, folder);
  PMPI_Ibarrier(comm_, &request);
  if (!wait_patiently(request, deadline)) end_partly_recorded_job(timeout_seconds, folder);
}

void Team::barrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Ibarrier(comm_, &request);
  wait_patiently(request);
}

bool Team::all_succeed(const std::function<void()>& step, const std::function<void(const std::string&)>& report) const {
  std::optional<std::string> failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const int own = failure ? rank_ : size_;
  int first_failed = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Iallreduce(&own, &first_failed, 1, MPI_INT, MPI_MIN, comm_, &request);
  wait_patiently(request);
  if (failure && first_failed == rank_) report(*failure);
  return first_failed == size_;
}

void Team::send(int receiver, const Words& words) const {
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Isend(words.data(), static_cast<int>(words.size()), MPI_UINT64_T, receiver, words_tag, comm_, &request);
  wait_patiently(request);
}

Team::Words Team::receive(int sender) const {
  MPI_Status status{};
  poll_patiently([&] {
    int found = 0;
    PMPI_Iprobe(sender, words_tag, comm_, &found, &status);
    return found != 0;
  });
  int count = 0;
  PMPI_Get_count(&status, MPI_UINT64_T, &count);
  Words words(count);
  PMPI_Recv(words.data(), count, MPI_UINT64_T, sender, words_tag, comm_, MPI_STATUS_IGNORE);
  return words;
}

}  // namespace otfmill::record
