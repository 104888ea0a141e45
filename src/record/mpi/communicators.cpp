#include "record/mpi/communicators.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "record/mpi/call.hpp"
#include "record/mpi/world_ranks.hpp"

namespace otfmill::record::communicators {
namespace {

struct Known {
  Communicator communicator;
  std::int64_t group = -1;
  std::int64_t remote_group = -1;
};

class Registry {
 public:
  Registry() {
    const int rank = Recording::instance()->rank();
    const int ranks = Recording::instance()->ranks();
    known_[MPI_COMM_WORLD] = {{world_comm, rank, ranks, ranks}, number_of({0, ranks, 1})};
    known_[MPI_COMM_SELF] = {{self_comm, 0, 1, 1}, number_of({rank, 1, 1})};
  }

  /// One that was made by a call that we do not follow is noted when it is first used.
  const Known& find(MPI_Comm comm) {
    if (!known_.contains(comm)) define(comm, describe(comm), {}, -1);
    return known_[comm];
  }

  Known describe(MPI_Comm comm) {
    Known known;
    Communicator& communicator = known.communicator;
    int inter = 0;
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Comm_test_inter(comm, &inter);
    PMPI_Comm_rank(comm, &communicator.rank);
    PMPI_Comm_group(comm, &group);
    known.group = take_group(group, communicator.size);
    communicator.peers = communicator.size;
    communicator.inter = inter != 0;
    if (communicator.inter) {
      PMPI_Comm_remote_group(comm, &group);
      known.remote_group = take_group(group, communicator.peers);
    }
    return known;
  }

  void define(MPI_Comm comm, Known known, CommId parent, int tag) {
    if (known.group >= 0 && (known.remote_group >= 0 || !known.communicator.inter)) {
      known.communicator.id = {++last_id_};
      const std::int64_t parent_number = parent.defined() ? std::int64_t{parent.value} : -1;
      Recording::instance()->append({JournalEntry::Kind::comm, {parent_number, known.group, known.remote_group, tag}});
    }
    known_[comm] = known;
  }

  void remove(MPI_Comm comm) { known_.erase(comm); }

 private:
  /// Frees the group, and returns its number in the journal, or -1 if a member is from another job.
  std::int64_t take_group(MPI_Group& group, int& size) {
    const std::vector<int> world_ranks = world_ranks_of(group);
    size = static_cast<int>(world_ranks.size());
    PMPI_Group_free(&group);
    const bool foreign = std::find(world_ranks.begin(), world_ranks.end(), MPI_UNDEFINED) != world_ranks.end();
    return foreign || size == 0 ? -1 : number_of(to_runs(world_ranks));
  }

  std::int64_t number_of(const RankRuns& runs) {
    const auto [entry, added] = groups_.try_emplace(runs, std::ssize(groups_));
    if (added) Recording::instance()->append({JournalEntry::Kind::group, runs});
    return entry->second;
  }

  std::map<MPI_Comm, Known> known_;
  std::map<RankRuns, std::int64_t> groups_;
  std::uint32_t last_id_ = self_comm.value;
};

constinit std::mutex registry_mutex;
constinit Registry* registry = nullptr;

/// It moves on whenever a handle may have changed its meaning, and that empties every thread's cache.
constinit std::atomic<std::uint64_t> generation = 1;

struct Cached {
  std::uint64_t generation = 0;
  MPI_Comm comm{};
  Communicator communicator;
};
constexpr int cache_bits = 4;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::array<Cached, 1 << cache_bits> cache;

/// Does nothing while there is no recording, as in a child of `fork`.
void with_registry(MPI_Comm comm, auto use) {
  const Recording* const recording = Recording::instance();
  if (comm == MPI_COMM_NULL || comm == MPI_Comm{} || recording == nullptr || recording->stopped()) return;
  const InsideMpi inside;
  const std::lock_guard lock(registry_mutex);
  if (registry != nullptr) use(*registry);
}

[[gnu::noinline]] void fill(Cached& cached, MPI_Comm comm) {
  cached = {generation, comm};
  with_registry(comm, [&](Registry& known) { cached.communicator = known.find(comm).communicator; });
}

}  // namespace

void begin() {
  const std::lock_guard lock(registry_mutex);
  registry = new Registry;
  ++generation;
}

void end() {
  const std::lock_guard lock(registry_mutex);
  delete std::exchange(registry, nullptr);
  ++generation;
}

Communicator find(MPI_Comm comm) {
  Cached& cached = cache[slot_of(bits_of(comm), cache_bits)];
  if (cached.comm != comm || cached.generation != generation.load(std::memory_order_relaxed)) fill(cached, comm);
  return cached.communicator;
}

void add(MPI_Comm comm, MPI_Comm parent, int tag) {
  with_registry(comm, [&](Registry& known) {
    const CommId parent_id = parent == MPI_COMM_NULL ? CommId{} : known.find(parent).communicator.id;
    known.define(comm, known.describe(comm), parent_id, tag);
    ++generation;
  });
}

void add_duplicate(MPI_Comm comm, MPI_Comm parent) {
  with_registry(comm, [&](Registry& known) {
    const Known original = known.find(parent);
    known.define(comm, original, original.communicator.id, -1);
    ++generation;
  });
}

void remove(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) return;
  with_registry(comm, [&](Registry& known) {
    known.remove(comm);
    ++generation;
  });
}

void set_name(MPI_Comm comm, const char* name) {
  const CommId id = find(comm).id;
  if (id.defined()) Recording::instance()->append({JournalEntry::Kind::comm_name, {id.value}, name});
}

}  // namespace otfmill::record::communicators
