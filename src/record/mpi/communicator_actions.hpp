#pragma once

// What the wrappers that make and free communicators do. They note each one even while nothing is recorded.

#include "record/mpi/collective_actions.hpp"
#include "record/mpi/communicators.hpp"

namespace otfmill::record::action {

inline void write_creation(Call& call, MPI_Comm made) {
  if (const CommId id = communicators::find(made).id; id.defined()) call.write_at_end(event::CommCreate{id});
}

/// `note` takes the new communicator. The call is collective on `among`, or on the new one if that is MPI_COMM_NULL.
int make_communicator(MPI_Comm among, auto note, auto mpi, auto... arguments) {
  Call call(mpi.function);
  begin_collective(call);
  const int result = mpi(arguments...);
  Pending done;
  if (result == MPI_SUCCESS) {
    MPI_Comm made = *last_of(arguments...);
    note(made);
    if (call.recorded()) done = volume::none(CollectiveOp::create_handle, among == MPI_COMM_NULL ? made : among);
    if (done.comm.defined()) write_creation(call, made);
  }
  end_collective(call, done);
  return result;
}

int comm_create(auto mpi, MPI_Comm parent, auto... rest) {
  return make_communicator(
      parent, [&](MPI_Comm made) { communicators::add(made, parent); }, mpi, parent, rest...);
}

int comm_dup(auto mpi, MPI_Comm parent, auto... rest) {
  const auto note = [&](MPI_Comm made) { communicators::add_duplicate(made, parent); };
  return make_communicator(parent, note, mpi, parent, rest...);
}

/// Open MPI and MPICH both give out the new handle at once: their Fortran bindings depend on that.
int comm_idup(auto mpi, MPI_Comm parent, auto... rest) {
  Call call(mpi.function);
  const int result = mpi(parent, rest...);
  if (result != MPI_SUCCESS) return result;
  communicators::add_duplicate(*from_end<1>(rest...), parent);
  const Pending pending = call.recorded() ? volume::none(CollectiveOp::create_handle, parent) : Pending{};
  if (pending.comm.defined()) {
    requests::start(call, last_of(rest...), pending);
    write_creation(call, *from_end<1>(rest...));
  }
  return result;
}

int comm_create_group(auto mpi, MPI_Comm parent, MPI_Group group, int tag, MPI_Comm* result) {
  const auto note = [&](MPI_Comm made) { communicators::add(made, parent, tag); };
  return make_communicator(MPI_COMM_NULL, note, mpi, parent, group, tag, result);
}

/// It has no parent that all its members know.
int intercomm_create(auto mpi, auto... arguments) {
  const auto note = [&](MPI_Comm made) { communicators::add(made, MPI_COMM_NULL, from_end<1>(arguments...)); };
  return make_communicator(MPI_COMM_NULL, note, mpi, arguments...);
}

int comm_from_groups(auto mpi, auto... arguments) {
  const auto note = [&](MPI_Comm made) { communicators::add(made, MPI_COMM_NULL, -1, from_end<3>(arguments...)); };
  return make_communicator(MPI_COMM_NULL, note, mpi, arguments...);
}

/// It is forgotten first, since another thread may get the same handle as soon as MPI has freed it.
int comm_free(auto mpi, MPI_Comm* comm) {
  Call call(mpi.function);
  if (comm == nullptr) return mpi(comm);
  const bool seen_made = call.recorded() && communicators::find(*comm).seen_made;
  const Pending done = call.recorded() ? volume::none(CollectiveOp::destroy_handle, *comm) : Pending{};
  communicators::remove(*comm);
  begin_collective(call);
  const int result = mpi(comm);
  if (result == MPI_SUCCESS && seen_made) call.write_at_end(event::CommDestroy{done.comm});
  end_collective(call, result == MPI_SUCCESS ? done : Pending{});
  return result;
}

int comm_set_name(auto mpi, MPI_Comm comm, const char* name) {
  const Call call(mpi.function);
  const int result = mpi(comm, name);
  if (result == MPI_SUCCESS) communicators::set_name(comm, name);
  return result;
}

}  // namespace otfmill::record::action
