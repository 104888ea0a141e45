#pragma once

// What the wrappers of one-sided calls do.

#include "record/mpi/action.hpp"
#include "record/mpi/requests.hpp"
#include "record/mpi/windows.hpp"

namespace otfmill::record {

/// Each reads the arguments that an operation's forms with and without a request have in common.
namespace one_sided {

using windows::Operation;

constexpr auto put = [](const void*, auto count, MPI_Datatype type, int target, auto...) {
  return Operation{Operation::Kind::put, target, bytes_of(count, type), 0};
};

constexpr auto get = [](void*, auto count, MPI_Datatype type, int target, auto...) {
  return Operation{Operation::Kind::get, target, 0, bytes_of(count, type)};
};

constexpr auto accumulate = [](const void*, auto count, MPI_Datatype type, int target, auto...) {
  return Operation{Operation::Kind::atomic, target, bytes_of(count, type), 0, RmaAtomicType::accumulate};
};

constexpr auto get_accumulate = [](const void*, auto out_count, MPI_Datatype out_type, void*, auto in_count,
                                   MPI_Datatype in_type, int target, MPI_Aint, auto, MPI_Datatype, MPI_Op op, auto...) {
  return Operation{Operation::Kind::atomic, target, op == MPI_NO_OP ? 0 : bytes_of(out_count, out_type),
                   bytes_of(in_count, in_type), RmaAtomicType::fetch_and_accumulate};
};

constexpr auto fetch_and_op = [](const void* out, void* in, MPI_Datatype type, int target, MPI_Aint place, MPI_Op op,
                                 MPI_Win) {
  return get_accumulate(out, 1, type, in, 1, type, target, place, 1, type, op);
};

constexpr auto compare_and_swap = [](const void*, const void*, void*, MPI_Datatype type, int target, auto...) {
  return Operation{Operation::Kind::atomic, target, bytes_of(2, type), bytes_of(1, type),
                   RmaAtomicType::compare_and_swap};
};

}  // namespace one_sided

namespace action {

int win_create(auto mpi, auto... arguments) {
  const auto note = [&](Call& call) {
    windows::created(call, *last_of(arguments...), from_end<1>(arguments...), false);
  };
  return on_success(note, mpi, arguments...);
}

int win_allocate(auto mpi, auto... arguments) {
  const auto note = [&](Call& call) {
    windows::created(call, *last_of(arguments...), from_end<2>(arguments...), true);
  };
  return on_success(note, mpi, arguments...);
}

int win_set_name(auto mpi, MPI_Win win, const char* name) {
  return on_success([&](Call&) { windows::named(win, name); }, mpi, win, name);
}

int win_free(auto mpi, MPI_Win* win) {
  const windows::Freeing freeing(win);
  return on_success([&](Call& call) { freeing.done(call); }, mpi, win);
}

template <auto describe>
int access_window(auto mpi, auto... arguments) {
  const auto note = [&](Call& call) {
    if (call.recorded()) windows::issued(call, last_of(arguments...), describe(arguments...));
  };
  return on_success(note, mpi, arguments...);
}

template <auto describe>
int access_window_with_request(auto mpi, auto... arguments) {
  const auto note = [&](Call& call) {
    if (call.recorded())
      windows::issued(call, from_end<1>(arguments...), describe(arguments...), last_of(arguments...));
  };
  return on_success(note, mpi, arguments...);
}

int win_fence(auto mpi, int assertions, MPI_Win win) {
  return on_success([&](Call& call) { windows::fenced(call, win); }, mpi, assertions, win);
}

int win_lock(auto mpi, int type, int target, int assertions, MPI_Win win) {
  const auto note = [&](Call& call) {
    if (target != MPI_PROC_NULL)
      windows::locked(call, win, target, type == MPI_LOCK_SHARED ? LockType::shared : LockType::exclusive);
  };
  return on_success(note, mpi, type, target, assertions, win);
}

int win_lock_all(auto mpi, int assertions, MPI_Win win) {
  const auto note = [&](Call& call) { windows::locked(call, win, windows::all_targets, LockType::shared); };
  return on_success(note, mpi, assertions, win);
}

template <auto synchronise>
int with_target(auto mpi, int target, MPI_Win win) {
  const auto note = [&](Call& call) {
    if (target != MPI_PROC_NULL) synchronise(call, win, target);
  };
  return on_success(note, mpi, target, win);
}

template <auto synchronise>
int with_all_targets(auto mpi, MPI_Win win) {
  return on_success([&](Call& call) { synchronise(call, win, windows::all_targets); }, mpi, win);
}

int win_sync(auto mpi, MPI_Win win) {
  return on_success([&](Call& call) { windows::synchronised_memory(call, win); }, mpi, win);
}

template <windows::Epoch epoch>
int begin_epoch(auto mpi, MPI_Group group, int assertions, MPI_Win win) {
  return on_success([&](Call& call) { windows::began(call, win, epoch, group); }, mpi, group, assertions, win);
}

template <windows::Epoch epoch>
int end_epoch(auto mpi, MPI_Win win) {
  return on_success([&](Call& call) { windows::ended(call, win, epoch); }, mpi, win);
}

int win_test(auto mpi, MPI_Win win, int* done) {
  const auto note = [&](Call& call) {
    call.set_failed_poll(*done == 0);
    if (*done != 0) windows::ended(call, win, windows::Epoch::exposure);
  };
  return on_success(note, mpi, win, done);
}

}  // namespace action
}  // namespace otfmill::record
