/* A PMPI tool in the manner of Darshan. It wraps a few functions, and communicates in MPI_Finalize. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Init(int* argc, char*** argv) {
  int (*init)(int*, char***) = NULL;
  *(void**)&init = dlsym(RTLD_NEXT, "PMPI_Init");
  return init(argc, argv);
}

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  ++sends;
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Finalize(void) {
  int all = 0;
  PMPI_Allreduce(&sends, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("the tool saw %d sends\n", all);
  return PMPI_Finalize();
}
