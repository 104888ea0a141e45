/* A library that starts MPI when it is loaded and ends it when the process exits. It says where its MPI lies. */
#define _GNU_SOURCE
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static int show_mpi(struct dl_phdr_info* library, size_t size, void* nothing) {
  (void)size;
  (void)nothing;
  /* In one write, or two ranks' lines may mix. */
  if (strstr(library->dlpi_name, "/libmpi.so") || strstr(library->dlpi_name, "/libmpich.so"))
    dprintf(1, "%s\n", library->dlpi_name);
  return 0;
}

__attribute__((constructor)) static void start(void) {
  MPI_Init(NULL, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  dl_iterate_phdr(show_mpi, NULL);
}

__attribute__((destructor)) static void end(void) { MPI_Finalize(); }
