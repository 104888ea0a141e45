/* Heat spreads through a plate that is cut into one strip of rows for each rank. A chemical reaction heats one band of
 * the plate, so the ranks that own it have more to do and their neighbours wait. The bundled sample is its trace:
 *
 *   mpirun -n 4 otfmill record -o trace -- heat [STEPS]
 */
#include <math.h>
#include <mpi.h>
#include <otfmill/record.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 128, COLUMNS = 1024, STEPS_BETWEEN_CHECKS = 5, TAG_UPWARD = 1, TAG_DOWNWARD = 2 };

/* Rows 1 to ROWS are this rank's. Rows 0 and ROWS + 1 are copies of its neighbours' edges. */
typedef double Strip[ROWS + 2][COLUMNS];
static Strip strips[2];

static void exchange_halos(Strip strip, int rank, int ranks) {
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(strip[0], COLUMNS, MPI_DOUBLE, above, TAG_DOWNWARD, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(strip[ROWS + 1], COLUMNS, MPI_DOUBLE, below, TAG_UPWARD, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(strip[1], COLUMNS, MPI_DOUBLE, above, TAG_UPWARD, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(strip[ROWS], COLUMNS, MPI_DOUBLE, below, TAG_DOWNWARD, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
}

/* Returns the sum of the squared changes. */
static double diffuse(Strip now, Strip next) {
  double change = 0;
  for (int row = 1; row <= ROWS; ++row) {
    for (int column = 1; column < COLUMNS - 1; ++column) {
      const double around = now[row - 1][column] + now[row + 1][column] + now[row][column - 1] + now[row][column + 1];
      const double gain = 0.2 * (around - 4 * now[row][column]);
      next[row][column] = now[row][column] + gain;
      change += gain * gain;
    }
  }
  return change;
}

static void react(Strip strip, int rank, int ranks, int step) {
  const double fuel = exp(-0.1 * step);
  for (int row = 1; row <= ROWS; ++row) {
    const double height = (double)(rank * ROWS + row) / (ranks * ROWS);
    if (height < 0.45 || height > 0.72) continue;
    for (int column = 1; column < COLUMNS - 1; ++column)
      strip[row][column] += fuel * exp(-1 / (1 + strip[row][column]));
  }
}

int main(int argc, char** argv) {
  const otfmill_region whole = otfmill_define_region("main");
  const otfmill_region time_step = otfmill_define_region("time_step");
  const otfmill_region exchange = otfmill_define_region("exchange_halos");
  const otfmill_region diffusion = otfmill_define_region("diffuse");
  const otfmill_region reaction = otfmill_define_region("react");
  const otfmill_region check = otfmill_define_region("check_convergence");
  const otfmill_counter residual_counter = otfmill_define_counter("residual", "K");

  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  otfmill_region_begin(whole);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 50;
  MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);

  double residual = 0;
  for (int step = 0; step < steps; ++step) {
    otfmill_region_begin(time_step);

    otfmill_region_begin(exchange);
    exchange_halos(strips[step % 2], rank, ranks);
    otfmill_region_end(exchange);

    otfmill_region_begin(diffusion);
    double change = diffuse(strips[step % 2], strips[1 - step % 2]);
    otfmill_region_end(diffusion);

    otfmill_region_begin(reaction);
    react(strips[1 - step % 2], rank, ranks, step);
    otfmill_region_end(reaction);

    if ((step + 1) % STEPS_BETWEEN_CHECKS == 0) {
      otfmill_region_begin(check);
      MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      residual = sqrt(change);
      otfmill_counter_set(residual_counter, residual);
      otfmill_region_end(check);
    }
    otfmill_region_end(time_step);
  }

  if (rank == 0) printf("residual after %d steps: %.6f K\n", steps, residual);
  otfmill_region_end(whole);
  MPI_Finalize();
  return 0;
}
