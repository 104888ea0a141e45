// The C functions. Each MPI_ wrapper hands over to its action.
//
// Fortran bindings end in a C function, some in its MPI_ name and some in its PMPI_ name. So the PMPI_ names are
// defined here too: they lead to the wrapper for the one call that fortran.cpp announces, and straight to MPI for all
// others.

#include <utility>

#include "record/mpi/communicator_actions.hpp"
#include "record/mpi/job.hpp"
#include "record/mpi/message_actions.hpp"
#include "record/mpi/request_actions.hpp"

namespace otfmill::record {
namespace action {

auto plain(auto mpi, auto... arguments) {
  const Call call(mpi.function);
  return mpi(arguments...);
}

int init(auto mpi, auto... arguments) {
  job::refuse_other_mpi();
  const Call call(mpi.function);
  const int result = mpi(arguments...);
  if (result == MPI_SUCCESS) job::begin();
  return result;
}

int finalize(auto mpi) {
  {
    const Call call(mpi.function);
    job::synchronise();
  }
  job::finish();
  return mpi();
}

int pcontrol(auto mpi, int level) {
  const int result = plain(mpi, level);
  if (level == 0 || level == 1) api_table.set_recording(level);
  return result;
}

}  // namespace action

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__
#define FUNCTION(name, family, role, act, Result, parameters, arguments)                        \
  extern "C" [[gnu::visibility("default"), gnu::noinline]] Result(MPI_##name) parameters {      \
    return action::act(Callee<Result(*) parameters>{Function::name} AFTER_COMMA arguments);     \
  }                                                                                             \
  extern "C" [[gnu::visibility("default")]] Result(PMPI_##name) parameters {                    \
    if (Function{this_thread.awaited_function} == Function::name) return (MPI_##name)arguments; \
    return Callee<Result(*) parameters>{Function::name} arguments;                              \
  }
#define FORTRAN(...)
#include "mpi_functions.def"
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace otfmill::record
