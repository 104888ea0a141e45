#pragma once

// What the actions of all families share. `mpi` calls the function that is wrapped.

#include <cstddef>
#include <tuple>

#include "record/mpi/call.hpp"

namespace otfmill::record::action {

/// The forms of an MPI function often differ only in their first arguments. The last has the place 0.
template <std::size_t place>
auto from_end(auto... arguments) {
  return std::get<sizeof...(arguments) - 1 - place>(std::tie(arguments...));
}

auto last_of(auto... arguments) { return from_end<0>(arguments...); }

/// Records the call, and gives it to `note` if it succeeds.
int on_success(auto note, auto mpi, auto... arguments) {
  Call call(mpi.function);
  const int result = mpi(arguments...);
  if (result == MPI_SUCCESS) note(call);
  return result;
}

}  // namespace otfmill::record::action
