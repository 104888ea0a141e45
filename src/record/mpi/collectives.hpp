#pragma once

// What a collective operation moves. `sent` is the data that this rank puts in and `received` the data that it gets
// out, its own part included and with MPI_IN_PLACE or without. Arguments that MPI ignores on a rank are not touched.

#include <cstdint>

#include "record/mpi/call.hpp"
#include "record/mpi/communicators.hpp"
#include "record/mpi/mpi_header.hpp"
#include "record/mpi/pending.hpp"

namespace otfmill::record {

constexpr std::uint32_t no_root = UINT32_MAX;

/// Counts and types for a number of ranks, each given once for all or as an array.
class Blocks {
 public:
  Blocks(MPI_Count count, MPI_Datatype type) : count_(count), type_(type) {}
  Blocks(const int* counts, MPI_Datatype type) : counts_(counts), type_(type) {}
  Blocks(const MPI_Count* counts, MPI_Datatype type) : large_counts_(counts), type_(type) {}
  Blocks(const int* counts, const MPI_Datatype* types) : counts_(counts), types_(types) {}
  Blocks(const MPI_Count* counts, const MPI_Datatype* types) : large_counts_(counts), types_(types) {}

  [[nodiscard]] std::uint64_t bytes_for(int rank) const;
  [[nodiscard]] std::uint64_t bytes_for_all(int ranks) const;

 private:
  [[nodiscard]] MPI_Count count_for(int rank) const;

  MPI_Count count_ = 0;
  const int* counts_ = nullptr;
  const MPI_Count* large_counts_ = nullptr;
  MPI_Datatype type_{};
  const MPI_Datatype* types_ = nullptr;
};

/// Each gives an undefined communicator if there is nothing to record.
namespace volume {

Pending none(CollectiveOp operation, MPI_Comm comm);
/// Bcast and Reduce.
Pending rooted_whole(CollectiveOp operation, MPI_Comm comm, int root, const Blocks& data);
/// Gather and Scatter: the root has a block for everyone.
Pending rooted_blocks(CollectiveOp operation, MPI_Comm comm, int root, const Blocks& all, const Blocks& own,
                      bool in_place);
/// Allreduce, Scan and Exscan.
Pending reduction(CollectiveOp operation, MPI_Comm comm, const Blocks& data);
Pending reduce_scatter(CollectiveOp operation, MPI_Comm comm, const Blocks& blocks);
Pending allgather(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in, bool in_place);
Pending alltoall(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in, bool in_place);
/// Only the blocks of neighbours that exist count.
Pending among_neighbours(CollectiveOp operation, MPI_Comm comm, const Blocks& out, const Blocks& in);

}  // namespace volume

/// These surround a blocking operation, and do nothing unless the call is recorded. If `done` has no communicator, the
/// beginning is taken back.
void begin_collective(Call& call);
void end_collective(Call& call, const Pending& done);

template <class Event>
void write_collective_end(EventStream& events, std::uint64_t ticks, const Pending& done, const Event& end) {
  using Sources = Attribute<attribute_id(format::mpi::attribute::neighbour_sources)>;
  if (GroupId{done.object}.defined()) [[unlikely]] {
    events.write(ticks, end, Sources{done.object});
  } else {
    events.write(ticks, end);
  }
}

}  // namespace otfmill::record
