#pragma once

// What the wrappers that make and free communicators do. They note each one even while nothing is recorded.

#include "record/mpi/collective_actions.hpp"
#include "record/mpi/communicators.hpp"

namespace otfmill::record::action {

constexpr auto creation = [](MPI_Comm parent, auto...) { return volume::none(CollectiveOp::create_handle, parent); };

int comm_create(auto mpi, MPI_Comm parent, auto... rest) {
  const int result = collective<creation>(mpi, parent, rest...);
  if (result == MPI_SUCCESS) communicators::add(*last_of(rest...), parent);
  return result;
}

int comm_dup(auto mpi, MPI_Comm parent, auto... rest) {
  const int result = collective<creation>(mpi, parent, rest...);
  if (result == MPI_SUCCESS) communicators::add_duplicate(*last_of(rest...), parent);
  return result;
}

/// Open MPI and MPICH both give out the new handle at once: their Fortran bindings depend on that.
int comm_idup(auto mpi, MPI_Comm parent, auto... rest) {
  const int result = nonblocking_collective<creation>(mpi, parent, rest...);
  if (result == MPI_SUCCESS) communicators::add_duplicate(*std::get<sizeof...(rest) - 2>(std::tie(rest...)), parent);
  return result;
}

int comm_create_group(auto mpi, MPI_Comm parent, MPI_Group group, int tag, MPI_Comm* made) {
  const Call call(mpi.function);
  const int result = mpi(parent, group, tag, made);
  if (result == MPI_SUCCESS) communicators::add(*made, parent, tag);
  return result;
}

/// It has no parent that all its members know.
int intercomm_create(auto mpi, MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                     MPI_Comm* made) {
  const Call call(mpi.function);
  const int result = mpi(local, leader, bridge, remote_leader, tag, made);
  if (result == MPI_SUCCESS) communicators::add(*made, MPI_COMM_NULL, tag);
  return result;
}

/// It is forgotten first, since another thread may get the same handle as soon as MPI has freed it.
int comm_free(auto mpi, MPI_Comm* comm) {
  const Call call(mpi.function);
  if (comm != nullptr) communicators::remove(*comm);
  return mpi(comm);
}

int comm_set_name(auto mpi, MPI_Comm comm, const char* name) {
  const Call call(mpi.function);
  const int result = mpi(comm, name);
  if (result == MPI_SUCCESS) communicators::set_name(comm, name);
  return result;
}

}  // namespace otfmill::record::action
