/* Every rank works for a moment, passes a number round a ring and meets the others. Rank 2 is held up in each step. */
#include <mpi.h>
#include <otfmill/record.h>
#include <unistd.h>

enum { STEPS = 3, SLOW_RANK = 2, WORK_MICROSECONDS = 1000, DELAY_MICROSECONDS = 200000 };

static void spend(const char* name, unsigned microseconds) {
  const otfmill_region region = otfmill_define_region(name);
  otfmill_region_begin(region);
  usleep(microseconds);
  otfmill_region_end(region);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int step = 0; step < STEPS; ++step) {
    int received = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, &request);
    spend("work", WORK_MICROSECONDS);
    if (rank == SLOW_RANK) spend("planted_delay", DELAY_MICROSECONDS);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
