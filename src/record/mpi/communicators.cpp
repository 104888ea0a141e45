#include "record/mpi/communicators.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "record/mpi/call.hpp"
#include "record/mpi/topology.hpp"
#include "record/mpi/world_ranks.hpp"

namespace otfmill::record::communicators {
namespace {

struct Known {
  Communicator communicator;
  std::int64_t group = -1;
  std::int64_t remote_group = -1;
  std::shared_ptr<const Neighbourhood> neighbourhood;
};

bool has_foreign_member(const std::vector<int>& world_ranks) {
  return std::find(world_ranks.begin(), world_ranks.end(), MPI_UNDEFINED) != world_ranks.end();
}

class Registry {
 public:
  Registry() {
    const int rank = Recording::instance()->rank();
    const int ranks = Recording::instance()->ranks();
    known_[MPI_COMM_WORLD] = {{world_comm, rank, ranks, ranks}, number_of({0, ranks, 1})};
    known_[MPI_COMM_SELF] = {{self_comm, 0, 1, 1}, number_of({rank, 1, 1})};
  }

  /// One that was made by a call that we do not follow is noted when it is first used.
  Known& find(MPI_Comm comm) {
    if (!known_.contains(comm)) known_[comm] = define(describe(comm), {}, false);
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

  void add(MPI_Comm comm, const Known& known, CommId parent, int tag, const std::string& label) {
    known_[comm] = define(known, parent, true, tag, label);
  }

  /// The next of a series of operations that are matched in order.
  CommId next_channel(MPI_Comm comm, const char* what, std::tuple<bool, int, int> series) {
    const Known& parent = find(comm);
    const CommId parent_id = parent.communicator.id;
    const std::string label = what + std::to_string(++series_lengths_[{parent_id, series}]);
    const auto [entry, added] = channels_.try_emplace({parent_id, label});
    if (added) entry->second = define(parent, parent_id, false, -1, label).communicator.id;
    return entry->second;
  }

  GroupId peers(MPI_Group group) {
    const std::vector<int> world_ranks = world_ranks_of(group);
    if (has_foreign_member(world_ranks)) return {};
    const GroupId next{static_cast<std::uint32_t>(peers_.size())};
    const auto [entry, added] = peers_.try_emplace(to_runs(world_ranks), next);
    if (added) Recording::instance()->append({JournalEntry::Kind::peers, entry->first});
    return entry->second;
  }

  std::shared_ptr<const Neighbourhood> neighbourhood(MPI_Comm comm) {
    Known& known = find(comm);
    if (!known.neighbourhood && known.communicator.id.defined()) {
      Neighbourhood found = neighbours_in(comm);
      MPI_Group sources = group_of(comm, found.sources);
      found.source_group = peers(sources);
      if (sources != MPI_GROUP_EMPTY) PMPI_Group_free(&sources);
      known.neighbourhood = std::make_shared<Neighbourhood>(std::move(found));
    }
    return known.neighbourhood;
  }

  void remove(MPI_Comm comm) { known_.erase(comm); }

 private:
  Known define(Known known, CommId parent, bool seen_made, int tag = -1, const std::string& label = "") {
    if (known.group < 0 || (known.remote_group < 0 && known.communicator.inter)) return known;
    known.communicator.id = {++last_id_};
    known.communicator.seen_made = seen_made;
    const std::int64_t parent_number = parent.defined() ? std::int64_t{parent.value} : -1;
    const auto flags = static_cast<std::int64_t>(seen_made ? CommFlags::create_destroy_events : CommFlags::none);
    Recording::instance()->append(
        {JournalEntry::Kind::comm, {parent_number, known.group, known.remote_group, tag, flags}, label});
    return known;
  }

  /// Frees the group, and returns its number in the journal, or -1 if a member is from another job.
  std::int64_t take_group(MPI_Group& group, int& size) {
    const std::vector<int> world_ranks = world_ranks_of(group);
    size = static_cast<int>(world_ranks.size());
    PMPI_Group_free(&group);
    return has_foreign_member(world_ranks) || size == 0 ? -1 : number_of(to_runs(world_ranks));
  }

  std::int64_t number_of(const RankRuns& runs) {
    const auto [entry, added] = groups_.try_emplace(runs, std::ssize(groups_));
    if (added) Recording::instance()->append({JournalEntry::Kind::group, runs});
    return entry->second;
  }

  std::map<MPI_Comm, Known> known_;
  std::map<RankRuns, std::int64_t> groups_;
  std::map<RankRuns, GroupId> peers_;
  std::map<std::pair<CommId, std::tuple<bool, int, int>>, std::uint64_t> series_lengths_;
  std::map<std::pair<CommId, std::string>, CommId> channels_;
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

void add(MPI_Comm comm, MPI_Comm parent, int tag, const std::string& label) {
  with_registry(comm, [&](Registry& known) {
    const CommId parent_id = parent == MPI_COMM_NULL ? CommId{} : known.find(parent).communicator.id;
    known.add(comm, known.describe(comm), parent_id, tag, label);
    ++generation;
  });
}

void add_duplicate(MPI_Comm comm, MPI_Comm parent) {
  with_registry(comm, [&](Registry& known) {
    const Known original = known.find(parent);
    known.add(comm, original, original.communicator.id, -1, "");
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

CommId next_persistent_collective(MPI_Comm comm) {
  CommId id;
  with_registry(comm, [&](Registry& known) {
    id = known.next_channel(comm, "persistent collective ", {false, -1, -1});
  });
  return id;
}

CommId next_partitioned_message(MPI_Comm comm, bool sending, int peer, int tag) {
  CommId id;
  with_registry(comm, [&](Registry& known) {
    id = known.next_channel(comm, "partitioned message ", {sending, peer, tag});
  });
  return id;
}

std::shared_ptr<const Neighbourhood> neighbourhood(MPI_Comm comm) {
  std::shared_ptr<const Neighbourhood> found;
  with_registry(comm, [&](Registry& known) { found = known.neighbourhood(comm); });
  return found;
}

GroupId peers(MPI_Group group) {
  GroupId id;
  with_registry(MPI_COMM_WORLD, [&](Registry& known) { id = known.peers(group); });
  return id;
}

}  // namespace otfmill::record::communicators
