#include "record/mpi/collectives.hpp"

#include <utility>

#include "format/mpi_encoding.hpp"
#include "record/mpi/requests.hpp"

namespace otfmill::record {
namespace {

using format::mpi::root_is_in_this_group;
using format::mpi::root_is_self;

Pending collective_on(const Communicator& communicator, CollectiveOp operation, std::uint64_t sent,
                      std::uint64_t received) {
  return {.kind = Pending::Kind::collective,
          .operation = operation,
          .comm = communicator.id,
          .peer = no_root,
          .sent = sent,
          .received = received};
}

struct Part {
  bool root;    ///< This rank is the root.
  bool member;  ///< It is one of those that the root gathers from or scatters to.
};

Part part_in(const Communicator& communicator, int root) {
  if (communicator.inter) return {root == MPI_ROOT, root != MPI_ROOT && root != MPI_PROC_NULL};
  return {root == communicator.rank, true};
}

Pending rooted_on(const Communicator& communicator, CollectiveOp operation, int root, std::uint64_t at_root,
                  std::uint64_t at_member) {
  using enum CollectiveOp;
  Pending pending = collective_on(communicator, operation, at_member, at_root);
  if (operation == bcast || operation == scatter || operation == scatterv) std::swap(pending.sent, pending.received);
  pending.peer = root == MPI_ROOT ? root_is_self : root == MPI_PROC_NULL ? root_is_in_this_group : root;
  return pending;
}

}  // namespace

MPI_Count Blocks::count_for(int rank) const {
  if (counts_ != nullptr) return counts_[rank];
  return large_counts_ != nullptr ? large_counts_[rank] : count_;
}

std::uint64_t Blocks::bytes_for(int rank) const {
  return bytes_of(count_for(rank), types_ != nullptr ? types_[rank] : type_);
}

std::uint64_t Blocks::bytes_for_all(int ranks) const {
  if (counts_ == nullptr && large_counts_ == nullptr) return bytes_of(count_ * ranks, type_);
  MPI_Count total = 0;
  for (int rank = 0; rank < ranks; ++rank)
    total += types_ != nullptr ? static_cast<MPI_Count>(bytes_for(rank)) : count_for(rank);
  return types_ != nullptr ? total : bytes_of(total, type_);
}

Pending volume::none(CollectiveOp operation, MPI_Comm comm) {
  return collective_on(communicators::find(comm), operation, 0, 0);
}

Pending volume::rooted_whole(CollectiveOp operation, MPI_Comm comm, int root, const Blocks& data) {
  const Communicator communicator = communicators::find(comm);
  Part part = part_in(communicator, root);
  if (operation == CollectiveOp::bcast && part.root) part.member = false;
  const std::uint64_t bytes = part.root || part.member ? data.bytes_for(0) : 0;
  return rooted_on(communicator, operation, root, part.root ? bytes : 0, part.member ? bytes : 0);
}

Pending volume::rooted_blocks(CollectiveOp operation, MPI_Comm comm, int root, const Blocks& all, const Blocks& own,
                              bool in_place) {
  const Communicator communicator = communicators::find(comm);
  if (!communicator.id.defined()) return {};
  const Part part = part_in(communicator, root);
  const std::uint64_t at_root = part.root ? all.bytes_for_all(communicator.peers) : 0;
  const std::uint64_t at_member = part.member ? (in_place ? all : own).bytes_for(communicator.rank) : 0;
  return rooted_on(communicator, operation, root, at_root, at_member);
}

Pending volume::reduction(CollectiveOp operation, MPI_Comm comm, const Blocks& data) {
  const Communicator communicator = communicators::find(comm);
  const std::uint64_t bytes = data.bytes_for(0);
  const bool gets_nothing = operation == CollectiveOp::exscan && communicator.rank == 0;
  return collective_on(communicator, operation, bytes, gets_nothing ? 0 : bytes);
}

Pending volume::reduce_scatter(CollectiveOp operation, MPI_Comm comm, const Blocks& blocks) {
  const Communicator communicator = communicators::find(comm);
  return collective_on(communicator, operation, blocks.bytes_for_all(communicator.size),
                       blocks.bytes_for(communicator.rank));
}

Pending volume::allgather(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in, bool in_place) {
  const Communicator communicator = communicators::find(comm);
  return collective_on(communicator, operation, (in_place ? in : out).bytes_for(communicator.rank),
                       in.bytes_for_all(communicator.peers));
}

Pending volume::alltoall(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in, bool in_place) {
  const Communicator communicator = communicators::find(comm);
  const std::uint64_t received = in.bytes_for_all(communicator.peers);
  return collective_on(communicator, operation, in_place ? received : out.bytes_for_all(communicator.peers), received);
}

Pending volume::among_neighbours(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in) {
  const std::shared_ptr<const Neighbourhood> neighbours = communicators::neighbourhood(comm);
  if (!neighbours) return {};
  const auto bytes_for = [](const std::vector<int>& ranks, const Blocks& blocks) {
    std::uint64_t bytes = 0;
    for (int i = 0; i < std::ssize(ranks); ++i) bytes += ranks[i] == MPI_PROC_NULL ? 0 : blocks.bytes_for(i);
    return bytes;
  };
  std::uint64_t sent = bytes_for(neighbours->destinations, out);
  // As in any allgather, the one block counts once.
  if (sent > 0 && (operation == CollectiveOp::allgather || operation == CollectiveOp::allgatherv))
    sent = out.bytes_for(0);
  Pending pending = collective_on(communicators::find(comm), operation, sent, bytes_for(neighbours->sources, in));
  pending.object = neighbours->source_group.value;
  return pending;
}

void begin_collective(Call& call) {
  if (call.recorded()) call.announce(event::MpiCollectiveBegin{});
}

void end_collective(Call& call, const Pending& done) {
  if (!call.recorded()) return;
  if (!done.comm.defined()) return call.retract();
  write_collective_end(call.thread().events, call.end(), done,
                       event::MpiCollectiveEnd{done.operation, done.comm, done.peer, done.sent, done.received});
}

}  // namespace otfmill::record
