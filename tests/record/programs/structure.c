/* The API for a program's own structure, on any number of ranks. */
#include <unistd.h>

#include "cases.h"

static int rank;

static void begin(const char* name) { otfmill_region_begin(otfmill_define_region(name)); }
static void end(const char* name) { otfmill_region_end(otfmill_define_region(name)); }

/* Ranks define things in different orders. */
static void regions(void) {
  if (rank == 1) otfmill_define_region("inner");
  if (rank == 1) otfmill_define_counter("other", "");
  begin("outer");
  begin("inner");
  otfmill_counter_set(otfmill_define_counter("residual", "K"), 0.25 + rank);
  otfmill_note(rank == 0 ? "back\\slash\ttab" : "second rank");
  end("inner");
  end("never begun");
  begin("left open");
  end("outer");
}

static void switching(void) {
  begin("begun while on");
  otfmill_set_recording(0);
  MPI_Barrier(WORLD);
  otfmill_note("unseen");
  end("begun while on");
  begin("begun while off");
  otfmill_set_recording(1);
  MPI_Barrier(WORLD);
  end("begun while off");
  MPI_Pcontrol(0);
  MPI_Barrier(WORLD);
  MPI_Pcontrol(1);
}

/* One request starts while recording is off, and another ends then. */
static void requests_across_switches(void) {
  int values[3] = {0};
  MPI_Request early;
  MPI_Request late;
  MPI_Irecv(&values[0], 1, MPI_INT, 0, 1, MPI_COMM_SELF, &early);
  otfmill_set_levels(OTFMILL_TRACE_MPI, 0);
  MPI_Send(&values[2], 1, MPI_INT, 0, 1, MPI_COMM_SELF);
  MPI_Wait(&early, MPI_STATUS_IGNORE);
  MPI_Irecv(&values[1], 1, MPI_INT, 0, 2, MPI_COMM_SELF, &late);
  MPI_Send(&values[2], 1, MPI_INT, 0, 2, MPI_COMM_SELF);
  otfmill_set_levels(OTFMILL_TRACE_MPI, 1);
  MPI_Wait(&late, MPI_STATUS_IGNORE);
}

static void runtime_scopes(void) {
  int number = 0;
  MPI_Comm_rank(WORLD, &number);
  const int before = otfmill_set_internal(1);
  MPI_Barrier(WORLD);
  const int inside = otfmill_set_internal(0);
  MPI_Comm_size(WORLD, &number);
  otfmill_set_internal(inside);
  MPI_Bcast(&number, 1, MPI_INT, 0, WORLD);
  otfmill_set_internal(before);
}

/* Two runs of failed polls with work between them, and then one that succeeds. */
static void polls(void) {
  int found = 0;
  MPI_Request request;
  MPI_Irecv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, &request);
  for (int run = 0; run < 2; ++run) {
    for (int i = 0; i < 250; ++i) {
      MPI_Iprobe(0, 2, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
      MPI_Test(&request, &found, MPI_STATUS_IGNORE);
    }
    usleep(1000);
  }
  MPI_Send(NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF);
  MPI_Test(&request, &found, MPI_STATUS_IGNORE);
  CHECK(found);
}

static int copy_attribute(MPI_Comm comm, int key, void* extra, void* value, void* copy, int* keep) {
  (void)key, (void)extra, (void)value, (void)copy;
  *keep = 0;
  return MPI_Barrier(comm);
}

static void nested_calls(void) {
  int key = 0;
  MPI_Comm copy;
  MPI_Comm_create_keyval(copy_attribute, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  MPI_Comm_dup(MPI_COMM_SELF, &copy);
  MPI_Comm_free(&copy);
  MPI_Comm_delete_attr(MPI_COMM_SELF, key);
  CHECK(MPI_Wtime() >= 0 && MPI_Wtick() > 0);
}

int main(int argc, char** argv) {
  int flag = 0;
  begin("main");
  MPI_Initialized(&flag);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  RUN(regions);
  RUN(runtime_scopes);
  RUN(polls);
  RUN(nested_calls);
  RUN(switching);
  RUN(requests_across_switches);
  MPI_Finalize();
  MPI_Finalized(&flag);
  otfmill_note("after the end");
  end("main");
  return flag ? 0 : 1;
}
