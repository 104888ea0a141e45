// The C functions. Each MPI_ wrapper hands over to its action.
//
// The PMPI_ names are defined here too, since some of the program's calls come by them: from a Fortran binding, which
// fortran.cpp announces, or from a PMPI tool in front of this one. All their other calls go straight to MPI.

#include <utility>

#include "record/mpi/communicator_actions.hpp"
#include "record/mpi/file_actions.hpp"
#include "record/mpi/job.hpp"
#include "record/mpi/message_actions.hpp"
#include "record/mpi/request_actions.hpp"
#include "record/mpi/window_actions.hpp"

namespace otfmill::record {
namespace action {

auto plain(auto mpi, auto... arguments) {
  const Call call(mpi.function);
  return mpi(arguments...);
}

int init(auto mpi, auto... arguments) {
  Recording::instance();  // Another library's constructor may call this before the recorder's has run.
  const Call call(mpi.function);
  const int result = mpi(arguments...);
  if (result == MPI_SUCCESS) job::begin();
  return result;
}

int finalize(auto mpi) { return job::finalize(mpi); }

int pcontrol(auto mpi, int level) {
  const int result = plain(mpi, level);
  if (level == 0 || level == 1) api_table.set_recording(level);
  return result;
}

}  // namespace action

namespace {

bool is_programs_call(Function function) {
  return this_thread.in_mpi ? Function{this_thread.awaited_function} == function : is_taken_by_other_tool(function);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__
#define FUNCTION(name, family, role, act, Result, parameters, arguments)                             \
  [[gnu::noinline]] static Result record_##name(Route route, auto... given) {                        \
    return action::act(Callee<Result(*) parameters>{Function::name, route}, given...);               \
  }                                                                                                  \
  extern "C" [[gnu::visibility("default")]] Result(MPI_##name) parameters {                          \
    return record_##name(Route::through_tools AFTER_COMMA arguments);                                \
  }                                                                                                  \
  extern "C" [[gnu::visibility("default")]] Result(PMPI_##name) parameters {                         \
    if (is_programs_call(Function::name)) return record_##name(Route::direct AFTER_COMMA arguments); \
    return Callee<Result(*) parameters>{Function::name, Route::direct} arguments;                    \
  }
#define FORTRAN(...)
#include "mpi_functions.def"
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

}  // namespace otfmill::record
