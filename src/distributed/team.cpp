#include "distributed/team.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <climits>
#include <new>

#include "base/threads.hpp"
#include "distributed/roll_call.hpp"

// MPI's default error handler ends the job, so no call's result needs a check.

namespace otfmill::distributed {
namespace {

/// Unwinds the work of a rank that has not failed itself.
struct StoppedByAnother : std::exception {};

/// The CPUs that this rank may use, divided by the ranks on its machine that may use any of them.
unsigned count_own_cpus() {
  cpu_set_t own;
  CPU_ZERO(&own);
  ::sched_getaffinity(0, sizeof own, &own);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbours = 0;
  MPI_Comm_size(machine, &neighbours);
  std::vector<cpu_set_t> allowed(static_cast<std::size_t>(neighbours));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, allowed.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  unsigned sharing = 0;
  for (cpu_set_t& other : allowed) {
    CPU_AND(&other, &other, &own);
    sharing += CPU_COUNT(&other) > 0 ? 1 : 0;
  }
  return std::max(base::thread_count(0) / std::max(sharing, 1U), 1U);
}

std::string machine_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

int as_count(std::size_t bytes) {
  if (bytes > INT_MAX) throw LimitError("the ranks would have to exchange more than the limit of 2 GiB at once");
  return static_cast<int>(bytes);
}

/// Where each of the parcels starts when they are joined, and then where the last ends.
std::vector<int> offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets = {0};
  for (const int size : sizes) offsets.push_back(as_count(static_cast<std::size_t>(offsets.back()) + size));
  return offsets;
}

}  // namespace

struct Team::Failure {
  bool happened = false;
  bool wrong_usage = false;
  std::string message;
};

Team::Team(std::function<bool()> interrupted)
    : interrupted_(std::move(interrupted)), roll_call_(std::make_unique<RollCall>()) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rank_ = static_cast<std::size_t>(rank);
  size_ = static_cast<std::size_t>(size);
  own_cpus_ = count_own_cpus();
}

Team::~Team() {
  if (!finished_) MPI_Abort(MPI_COMM_WORLD, 1);
}

void Team::finish() {
  // A launcher kills all ranks when one exits with a failure, so none may exit before the leader has said why.
  step([] {});
  MPI_Finalize();
  finished_ = true;
}

unsigned Team::threads(unsigned wanted) const { return base::thread_count(wanted == 0 ? own_cpus_ : wanted); }

void Team::step(const std::function<void()>& work) {
  long_step([&](const ProgressCallback& /*progress*/) { work(); });
}

void Team::leader_step(const std::function<void()>& work) {
  step([&] {
    if (leads()) work();
  });
}

void Team::long_step(const std::function<void(const ProgressCallback&)>& work, const ProgressCallback& show) {
  Standing own{.working = 1};
  const auto show_sum = [&](const Standing& sum) {
    if (show && leads() && !interrupted_()) show(sum.progress);
  };
  Failure failure;
  try {
    work([&](const Progress& progress) {
      if (interrupted_()) throw Error("interrupted");
      own.progress = progress;
      const Standing* const sum = roll_call_->poll(own);
      if (sum == nullptr) return;
      if (sum->failed > 0) throw StoppedByAnother();
      show_sum(*sum);
    });
  } catch (const TeamFailure&) {
    throw;
  } catch (const StoppedByAnother&) {
    failure = {};
  } catch (const UsageError& error) {
    failure = {true, true, error.what()};
  } catch (const std::bad_alloc&) {
    failure = {true, false, "out of memory"};
  } catch (const std::exception& error) {
    failure = {true, false, error.what()};
  }
  own.working = 0;
  own.failed = failure.happened ? 1 : 0;
  const auto while_others_work = [&](const Standing& sum) {
    show_sum(sum);
    if (failure.happened || !interrupted_()) return;
    failure = {true, false, "interrupted"};
    own.failed = 1;
  };
  if (roll_call_->await_all(own, while_others_work, interrupted_).failed > 0) throw_first_failure(failure);
}

void Team::throw_first_failure(const Failure& own) const {
  int first = own.happened ? static_cast<int>(rank_) : INT_MAX;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  int wrong_usage = own.wrong_usage ? 1 : 0;
  MPI_Bcast(&wrong_usage, 1, MPI_INT, first, MPI_COMM_WORLD);
  const std::string place = leads() ? "" : fmt::format("rank {} on {}: ", rank_, machine_name());
  throw TeamFailure(broadcast(place + own.message, static_cast<std::size_t>(first)), wrong_usage != 0);
}

std::string Team::broadcast(std::string bytes, std::size_t from) const {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, static_cast<int>(from), MPI_COMM_WORLD);
  bytes.resize(size);
  constexpr std::size_t slice = std::size_t{1} << 30;
  for (std::size_t sent = 0; sent < size && size_ > 1; sent += slice)
    MPI_Bcast(&bytes[sent], as_count(std::min(slice, size - sent)), MPI_BYTE, static_cast<int>(from), MPI_COMM_WORLD);
  return bytes;
}

std::vector<std::string> Team::gather(const std::string& bytes) const {
  const int size = as_count(bytes.size());
  std::vector<int> sizes(leads() ? size_ : 0);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::vector<int> offsets = offsets_of(sizes);
  std::string joined(offsets.back(), '\0');
  MPI_Gatherv(bytes.data(), size, MPI_BYTE, joined.data(), sizes.data(), offsets.data(), MPI_BYTE, 0, MPI_COMM_WORLD);
  std::vector<std::string> parcels(sizes.size());
  for (std::size_t rank = 0; rank < sizes.size(); ++rank) parcels[rank] = joined.substr(offsets[rank], sizes[rank]);
  return parcels;
}

std::vector<std::string> Team::exchange(const std::vector<std::string>& parcels) {
  std::vector<int> sizes;
  std::vector<int> offsets;
  std::string joined;
  // A rank whose work has failed answers this step with the end of its own.
  step([&] {
    for (const std::string& parcel : parcels) {
      sizes.push_back(as_count(parcel.size()));
      joined += parcel;
    }
    offsets = offsets_of(sizes);
  });
  std::vector<int> their_sizes(size_);
  MPI_Alltoall(sizes.data(), 1, MPI_INT, their_sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> their_offsets;
  std::string theirs;
  step([&] {
    their_offsets = offsets_of(their_sizes);
    theirs.resize(their_offsets.back());
  });
  MPI_Alltoallv(joined.data(), sizes.data(), offsets.data(), MPI_BYTE, theirs.data(), their_sizes.data(),
                their_offsets.data(), MPI_BYTE, MPI_COMM_WORLD);
  std::vector<std::string> received(size_);
  for (std::size_t rank = 0; rank < size_; ++rank)
    received[rank] = theirs.substr(their_offsets[rank], their_sizes[rank]);
  return received;
}

std::string Team::scatter(const std::vector<std::string>& parcels) const {
  std::vector<int> sizes;
  std::string joined;
  for (std::size_t rank = 0; leads() && rank < size_; ++rank) {
    sizes.push_back(as_count(parcels[rank].size()));
    joined += parcels[rank];
  }
  const std::vector<int> offsets = offsets_of(sizes);
  int size = 0;
  MPI_Scatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::string own(size, '\0');
  MPI_Scatterv(joined.data(), sizes.data(), offsets.data(), MPI_BYTE, own.data(), size, MPI_BYTE, 0, MPI_COMM_WORLD);
  return own;
}

}  // namespace otfmill::distributed
