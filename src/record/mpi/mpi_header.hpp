#pragma once

// mpi.h for a library that links no MPI. If the recorder linked one, the loader would hand that to a plug-in that asks
// for its own by the same name.

#include <mpi.h>

namespace otfmill::record {

/// The address of one of MPI's global objects.
void* find_mpi_object(const char* symbol);

}  // namespace otfmill::record

#ifdef OPEN_MPI
// Open MPI's handles, such as MPI_COMM_WORLD, are the addresses of its globals.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                                 \
  static_cast<type>([] {                                                     \
    static void* const object = ::otfmill::record::find_mpi_object(#global); \
    return object;                                                           \
  }())
#endif
