/* recorder_loops NAME...: runs tight loops on one rank, and prints each one's name and nanoseconds for a turn. */
#include <mpi.h>
#include <otfmill/record.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { TURNS = 500000 };

static volatile uint64_t sink;

__attribute__((noinline)) static void iprobe(void) {
  int found = 0;
  for (int i = 0; i < TURNS; ++i) MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

__attribute__((noinline)) static void descend(int frames) {
  frames > 1 ? descend(frames - 1) : iprobe();
  sink = 0;
}

/* With this, main and iprobe, the stack has 20 frames. */
static void deep_iprobe(void) {
  descend(17);
  sink = 0;
}

static void allreduce(void) {
  const double out = 1;
  double in = 0;
  for (int i = 0; i < TURNS; ++i) MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void) {
  const double out = 1;
  double in = 0;
  MPI_Request requests[2];
  for (int i = 0; i < TURNS; ++i) {
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

/* Four events in each turn. */
static void active_message(void) {
  const otfmill_region handler = otfmill_define_region("handler");
  for (int i = 0; i < TURNS; ++i) {
    const otfmill_message id = otfmill_message_issue(1, 8, handler);
    sink = id;
    otfmill_message_forward(sink, 1);
    otfmill_handler_end(otfmill_handler_begin(sink, handler));
  }
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The clock that the recorder reads. */
static void read_clock(void) {
  for (int i = 0; i < TURNS; ++i) {
#ifdef __x86_64__
    sink = __builtin_ia32_rdtsc();
#else
    sink = (uint64_t)seconds();
#endif
  }
}

static const struct {
  const char* name;
  void (*run)(void);
} loops[] = {
    {"iprobe", iprobe},    {"allreduce", allreduce},     {"exchange", exchange}, {"active_message", active_message},
    {"clock", read_clock}, {"deep_iprobe", deep_iprobe},
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int argument = 1; argument < argc; ++argument) {
    for (size_t i = 0; i < sizeof loops / sizeof *loops; ++i) {
      if (strcmp(argv[argument], loops[i].name) != 0) continue;
      const double start = seconds();
      loops[i].run();
      printf("loop %s %f\n", loops[i].name, (seconds() - start) * 1e9 / TURNS);
    }
  }
  return MPI_Finalize();
}
