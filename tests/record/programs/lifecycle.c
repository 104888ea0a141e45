/* The ways in which a program can run and end, chosen by its first argument. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

static int rank;
static int ranks;

static void work(int calls) {
  const otfmill_region step = otfmill_define_region("step");
  for (int i = 0; i < calls; ++i) {
    otfmill_region_begin(step);
    otfmill_region_end(step);
  }
}

/* Rank 0 talks to each of the others in turn, with pauses that give a drift time to grow. */
static void ping_pong(void) {
  for (int round = 0; round < 5; ++round) {
    for (int other = 1; other < ranks; ++other) {
      if (rank == 0) MPI_Send(NULL, 0, MPI_INT, other, round, WORLD);
      if (rank == 0 || rank == other) MPI_Recv(NULL, 0, MPI_INT, other - rank, round, WORLD, MPI_STATUS_IGNORE);
      if (rank == other) MPI_Send(NULL, 0, MPI_INT, 0, round, WORLD);
    }
    usleep(10000);
  }
}

/* Rank 1 hangs in a synchronous send. Once that has arrived, rank 0 dies without taking it. */
static void die(const char* how) {
  work(15000);
  ping_pong();
  if (rank == 1) MPI_Ssend(NULL, 0, MPI_INT, 0, 99, WORLD);
  MPI_Probe(1, 99, WORLD, MPI_STATUS_IGNORE);
  otfmill_region_begin(otfmill_define_region("last words"));
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (strcmp(how, "abort") == 0) MPI_Abort(WORLD, 5);
  if (strcmp(how, "kill-later") == 0) sleep(3);
  if (strcmp(how, "never") == 0) {
    fputs("hanging\n", stderr);
    sleep(600);
  }
  if (strcmp(how, "exit") == 0) exit(0);
  raise(strcmp(how, "crash") == 0 ? SIGSEGV : strcmp(how, "term") == 0 ? SIGTERM : SIGKILL);
}

/* Any number of ranks die together. */
static void stop(void) {
  work(10);
  MPI_Barrier(WORLD);
  raise(SIGKILL);
}

static int release_server(MPI_Comm self, int key, void* value, void* state) {
  (void)self, (void)key, (void)value, (void)state;
  return MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
}

/* Rank 1 cannot reach MPI_Finalize until rank 0's has run a callback. */
static void end_with_callback(void) {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_server, &key, NULL);
  if (rank == 0) MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void duplicate(void) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Barrier(copy);
}

static void have_children(const char* command) {
  const otfmill_region region = otfmill_define_region("parent");
  otfmill_region_begin(region);
  if (fork() == 0) {
    work(20000);
    otfmill_region_end(region);
    exit(0);
  }
  int status = 1;
  wait(&status);
  CHECK(status == 0 && system(command) == 0); /* NOLINT(bugprone-command-processor) */
  otfmill_region_end(region);
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char** argv) {
  const char* const mode = argv[1];
  if (strcmp(mode, "no-mpi") == 0 || strcmp(mode, "early") == 0) work(15000);
  if (strcmp(mode, "no-mpi") == 0) return 4;

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &ranks);
  if (strcmp(mode, "die") == 0) die(argv[2]);
  if (strcmp(mode, "stop") == 0) stop();
  if (strcmp(mode, "callback") == 0) end_with_callback();
  if (strcmp(mode, "duplicate") == 0) duplicate();
  if (strcmp(mode, "children") == 0) have_children(argv[2]);
  if (strcmp(mode, "ping-pong") == 0) ping_pong();
  if (strcmp(mode, "work") == 0) {
    const long before = peak_kilobytes();
    work((int)strtol(argv[2], NULL, 10));
    printf("grew by %ld kB\n", peak_kilobytes() - before);
  }
  MPI_Finalize();
  return strcmp(mode, "fail") == 0 && rank == 1 ? 3 : 0;
}
