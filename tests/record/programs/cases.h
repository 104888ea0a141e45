/* One launch runs many cases. Each lies in a region of its own name, by which the tests find its events. */
#ifndef CASES_H
#define CASES_H

#include <mpi.h>
#include <otfmill/record.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
      MPI_Abort(WORLD, 9);                                                    \
    }                                                                         \
  } while (0)

#define RUN(name)                                       \
  do {                                                  \
    otfmill_region_begin(otfmill_define_region(#name)); \
    name();                                             \
    otfmill_region_end(otfmill_define_region(#name));   \
  } while (0)

#endif
