#include "record/mpi/functions.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <string>

#include "record/live/system.hpp"

namespace otfmill::record {

constinit std::array<std::atomic<void*>, function_count> mpi_entry_points{};

const FunctionTraits& traits_of(Function function) {
  static constexpr std::array<FunctionTraits, function_count> traits = {{
      {},
#define FUNCTION(name, family, role, ...) {"PMPI_" #name, Family::family, RegionRole::role},
#define FORTRAN(...)
#include "mpi_functions.def"
  }};
  return traits[static_cast<std::size_t>(function)];
}

void* resolve(const char* symbol, std::atomic<void*>& slot) {
  void* entry = ::dlsym(RTLD_NEXT, symbol);
  // The Fortran bindings may have been loaded by a plug-in alone, or dropped by a linker that found them here.
  for (const char* name : this_mpi.fortran_libraries) {
    void* const library = entry == nullptr ? ::dlopen(name, RTLD_LAZY) : nullptr;
    if (library != nullptr) entry = ::dlsym(library, symbol);
  }
  if (entry == nullptr) {
    warn(std::string("the program calls ") + symbol + ", which its MPI library lacks");
    constexpr int as_the_loader_would = 127;
    ::_exit(as_the_loader_would);
  }
  slot.store(entry, std::memory_order_relaxed);
  return entry;
}

}  // namespace otfmill::record
