# MPI libraries leak and race in the eyes of a sanitizer, and a wheel cannot know its user's MPI.
if(OTFMILL_SANITIZE OR SKBUILD)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3.0 QUIET COMPONENTS CXX GLOBAL)
if(NOT MPI_CXX_FOUND)
  message(STATUS "otfmill-mpi is left out: it needs MPI")
  return()
endif()

otfmill_add_layer(distributed USES otfmill_jobs otfmill_analysis PRIVATE MPI::MPI_CXX)
