#pragma once

// What the wrappers of collective operations do.

#include "record/mpi/action.hpp"
#include "record/mpi/collectives.hpp"
#include "record/mpi/requests.hpp"

namespace otfmill::record {

/// Each reads the arguments that an operation's blocking, non-blocking and persistent forms have in common.
namespace operation {

inline bool in_place(const void* buffer) { return buffer == MPI_IN_PLACE; }  // NOLINT(performance-no-int-to-ptr)

constexpr auto barrier = [](MPI_Comm comm, auto...) { return volume::none(CollectiveOp::barrier, comm); };

constexpr auto bcast = [](void*, auto count, MPI_Datatype type, int root, MPI_Comm comm, auto...) {
  return volume::rooted_whole(CollectiveOp::bcast, comm, root, {count, type});
};

constexpr auto reduce = [](const void*, void*, auto count, MPI_Datatype type, MPI_Op, int root, MPI_Comm comm,
                           auto...) {
  return volume::rooted_whole(CollectiveOp::reduce, comm, root, {count, type});
};

constexpr auto gather = [](const void* out, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                           MPI_Datatype in_type, int root, MPI_Comm comm, auto...) {
  return volume::rooted_blocks(CollectiveOp::gather, comm, root, {in_count, in_type}, {out_count, out_type},
                               in_place(out));
};

constexpr auto gatherv = [](const void* out, auto out_count, MPI_Datatype out_type, void*, auto* in_counts, auto*,
                            MPI_Datatype in_type, int root, MPI_Comm comm, auto...) {
  return volume::rooted_blocks(CollectiveOp::gatherv, comm, root, {in_counts, in_type}, {out_count, out_type},
                               in_place(out));
};

constexpr auto scatter = [](const void*, auto out_count, MPI_Datatype out_type, void* in, auto in_count,
                            MPI_Datatype in_type, int root, MPI_Comm comm, auto...) {
  return volume::rooted_blocks(CollectiveOp::scatter, comm, root, {out_count, out_type}, {in_count, in_type},
                               in_place(in));
};

constexpr auto scatterv = [](const void*, auto* out_counts, auto*, MPI_Datatype out_type, void* in, auto in_count,
                             MPI_Datatype in_type, int root, MPI_Comm comm, auto...) {
  return volume::rooted_blocks(CollectiveOp::scatterv, comm, root, {out_counts, out_type}, {in_count, in_type},
                               in_place(in));
};

constexpr auto allreduce = [](const void*, void*, auto count, MPI_Datatype type, MPI_Op, MPI_Comm comm, auto...) {
  return volume::reduction(CollectiveOp::allreduce, comm, {count, type});
};

constexpr auto scan = [](const void*, void*, auto count, MPI_Datatype type, MPI_Op, MPI_Comm comm, auto...) {
  return volume::reduction(CollectiveOp::scan, comm, {count, type});
};

constexpr auto exscan = [](const void*, void*, auto count, MPI_Datatype type, MPI_Op, MPI_Comm comm, auto...) {
  return volume::reduction(CollectiveOp::exscan, comm, {count, type});
};

constexpr auto reduce_scatter = [](const void*, void*, auto* counts, MPI_Datatype type, MPI_Op, MPI_Comm comm,
                                   auto...) {
  return volume::reduce_scatter(CollectiveOp::reduce_scatter, comm, {counts, type});
};

constexpr auto reduce_scatter_block = [](const void*, void*, auto count, MPI_Datatype type, MPI_Op, MPI_Comm comm,
                                         auto...) {
  return volume::reduce_scatter(CollectiveOp::reduce_scatter_block, comm, {count, type});
};

constexpr auto allgather = [](const void* out, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                              MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::allgather(CollectiveOp::allgather, comm, {out_count, out_type}, {in_count, in_type}, in_place(out));
};

constexpr auto allgatherv = [](const void* out, auto out_count, MPI_Datatype out_type, void*, auto* in_counts, auto*,
                               MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::allgather(CollectiveOp::allgatherv, comm, {out_count, out_type}, {in_counts, in_type}, in_place(out));
};

constexpr auto alltoall = [](const void* out, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                             MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::alltoall(CollectiveOp::alltoall, comm, {out_count, out_type}, {in_count, in_type}, in_place(out));
};

constexpr auto alltoallv = [](const void* out, auto* out_counts, auto*, MPI_Datatype out_type, void*, auto* in_counts,
                              auto*, MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::alltoall(CollectiveOp::alltoallv, comm, {out_counts, out_type}, {in_counts, in_type}, in_place(out));
};

constexpr auto alltoallw = [](const void* out, auto* out_counts, auto*, const MPI_Datatype* out_types, void*,
                              auto* in_counts, auto*, const MPI_Datatype* in_types, MPI_Comm comm, auto...) {
  return volume::alltoall(CollectiveOp::alltoallw, comm, {out_counts, out_types}, {in_counts, in_types}, in_place(out));
};

constexpr auto neighbor_allgather = [](const void*, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                                       MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::among_neighbours(CollectiveOp::allgather, comm, {out_count, out_type}, {in_count, in_type});
};

constexpr auto neighbor_allgatherv = [](const void*, auto out_count, MPI_Datatype out_type, void*, auto* in_counts,
                                        auto*, MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::among_neighbours(CollectiveOp::allgatherv, comm, {out_count, out_type}, {in_counts, in_type});
};

constexpr auto neighbor_alltoall = [](const void*, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                                      MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::among_neighbours(CollectiveOp::alltoall, comm, {out_count, out_type}, {in_count, in_type});
};

constexpr auto neighbor_alltoallv = [](const void*, auto* out_counts, auto*, MPI_Datatype out_type, void*,
                                       auto* in_counts, auto*, MPI_Datatype in_type, MPI_Comm comm, auto...) {
  return volume::among_neighbours(CollectiveOp::alltoallv, comm, {out_counts, out_type}, {in_counts, in_type});
};

constexpr auto neighbor_alltoallw = [](const void*, auto* out_counts, auto*, const MPI_Datatype* out_types, void*,
                                       auto* in_counts, auto*, const MPI_Datatype* in_types, MPI_Comm comm, auto...) {
  return volume::among_neighbours(CollectiveOp::alltoallw, comm, {out_counts, out_types}, {in_counts, in_types});
};

}  // namespace operation

namespace action {

template <auto describe>
int collective(auto mpi, auto... arguments) {
  Call call(mpi.function);
  if (!call.recorded()) return mpi(arguments...);
  begin_collective(call);
  const int result = mpi(arguments...);
  end_collective(call, result == MPI_SUCCESS ? describe(arguments...) : Pending{});
  return result;
}

template <auto describe>
int nonblocking_collective(auto mpi, auto... arguments) {
  Call call(mpi.function);
  const int result = mpi(arguments...);
  const Pending pending = result == MPI_SUCCESS && call.recorded() ? describe(arguments...) : Pending{};
  if (pending.comm.defined()) requests::start(call, last_of(arguments...), pending);
  return result;
}

template <auto describe>
int persistent_collective(auto mpi, auto... arguments) {
  const Call call(mpi.function);
  const int result = mpi(arguments...);
  Pending pending = result == MPI_SUCCESS ? describe(arguments...) : Pending{};
  if (pending.comm.defined()) pending.comm = communicators::next_persistent_collective(from_end<2>(arguments...));
  if (pending.comm.defined()) requests::prepare_persistent(last_of(arguments...), pending);
  return result;
}

}  // namespace action
}  // namespace otfmill::record
