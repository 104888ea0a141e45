#pragma once

// The functions of this MPI. mpi_functions.def is generated from its mpi.h by list_functions.cmake.

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "otfmill/enumerations.hpp"
#include "record/mpi_library.hpp"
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

inline constexpr const MpiLibrary& this_mpi = mpi_libraries[mpi_libraries[0].name == OTFMILL_MPI_LIBRARY ? 0 : 1];

/// Finds one of MPI's own symbols, which this library hides, and keeps it in `slot`.
void* resolve(const char* symbol, std::atomic<void*>& slot);

extern std::array<std::atomic<void*>, function_count> mpi_entry_points;

/// Calls MPI's own function, from which no wrapper is reached. Functions of one signature share this type, and with
/// it the code of their action.
template <class Pointer>
struct Callee {
  Function function;

  auto operator()(auto... arguments) const {
    std::atomic<void*>& slot = mpi_entry_points[static_cast<std::size_t>(function)];
    void* entry = slot.load(std::memory_order_relaxed);
    if (entry == nullptr) [[unlikely]]
      entry = resolve(traits_of(function).profiling_name, slot);
    return reinterpret_cast<Pointer>(entry)(arguments...);
  }
};

}  // namespace otfmill::record
