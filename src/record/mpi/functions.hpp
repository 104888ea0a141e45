#pragma once

// The functions of this MPI. mpi_functions.def is generated from its mpi.h by list_functions.cmake.

#include <array>
#include <atomic>
#include <cstdint>

#include "otfmill/enumerations.hpp"
#include "record/mpi/loaded_mpi.hpp"
#include "record/mpi/mpi_header.hpp"
#include "record/options.hpp"

namespace otfmill::record {

enum class Function : std::uint16_t {
  none,
#define FUNCTION(name, ...) name,
#define FORTRAN(...)
#include "mpi_functions.def"
  count,
};
constexpr auto function_count = static_cast<std::size_t>(Function::count);

struct FunctionTraits {
  const char* profiling_name;
  Family family;
  RegionRole role;

  [[nodiscard]] const char* name() const { return profiling_name + 1; }
};

const FunctionTraits& traits_of(Function function);

/// Whether the program's calls of the function go to another PMPI tool, from which they come here by the PMPI name.
bool is_taken_by_other_tool(Function function);

/// A call goes on by the name that it came by, so that a PMPI tool behind this one sees what it would have seen.
enum class Route : std::uint8_t { direct, through_tools };

extern std::array<std::array<std::atomic<void*>, 2>, function_count> mpi_entry_points;

inline std::atomic<void*>& entry_point(Function function, Route route) {
  return mpi_entry_points[static_cast<std::size_t>(function)][static_cast<std::size_t>(route)];
}

void* resolve(Function function, Route route);

/// Calls the function that a wrapper hides. Functions of one signature share this type, and with it the code of their
/// action.
template <class Pointer>
struct Callee {
  Function function;
  Route route;

  auto operator()(auto... arguments) const {
    void* entry = entry_point(function, route).load(std::memory_order_relaxed);
    if (entry == nullptr) [[unlikely]]
      entry = resolve(function, route);
    return reinterpret_cast<Pointer>(entry)(arguments...);
  }
};

}  // namespace otfmill::record
