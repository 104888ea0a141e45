/* Two ranks whose operations match in another order than that of their plain records. See test_matching.py. */
#include "cases.h"

static int rank;
static char out[100];
static char in[3][100];

static void send_bytes(int count, int tag) { MPI_Send(out, count, MPI_CHAR, 1, tag, WORLD); }

static void probes_in_another_order(void) {
  MPI_Message first;
  MPI_Message second;
  if (rank == 0) {
    send_bytes(1, 1);
    send_bytes(2, 1);
    return;
  }
  MPI_Mprobe(0, 1, WORLD, &first, MPI_STATUS_IGNORE);
  MPI_Mprobe(0, 1, WORLD, &second, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 100, MPI_CHAR, &second, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 100, MPI_CHAR, &first, MPI_STATUS_IGNORE);
}

/* One message passes while recording is off. Two receives stay open, and end after a later one. */
static void posted_while_paused(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Pcontrol(0);
  if (rank == 0) send_bytes(99, 2);
  if (rank == 1) {
    MPI_Irecv(in[0], 100, MPI_CHAR, 0, 2, WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Irecv(in[0], 100, MPI_CHAR, 0, 2, WORLD, &requests[0]);
    MPI_Recv_init(in[1], 100, MPI_CHAR, 0, 2, WORLD, &requests[1]);
    MPI_Start(&requests[1]);
  }
  MPI_Pcontrol(1);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    for (int count = 3; count <= 5; ++count) send_bytes(count, 2);
    return;
  }
  MPI_Recv(in[2], 100, MPI_CHAR, 0, 2, WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Request_free(&requests[1]);
}

#if MPI_VERSION >= 4
static void communicators_from_a_group(void) {
  MPI_Group everyone;
  MPI_Comm comms[2];
  MPI_Request requests[2];
  MPI_Comm_group(WORLD, &everyone);
  MPI_Comm_create_from_group(everyone, "first", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[0]);
  MPI_Comm_create_from_group(everyone, "second", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[1]);
  for (int i = 0; i < 2; ++i) {
    if (rank == 0) MPI_Isend(out, 6 + i, MPI_CHAR, 1, 3, comms[i], &requests[i]);
    if (rank == 1) MPI_Irecv(in[i], 100, MPI_CHAR, 0, 3, comms[1 - i], &requests[i]);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Group_free(&everyone);
}

static void start_crosswise(MPI_Request* requests) {
  MPI_Start(&requests[1 - rank]);
  MPI_Start(&requests[rank]);
}

static void end_both(MPI_Request* requests) {
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; ++i) MPI_Request_free(&requests[i]);
}

static void partitioned(void) {
  MPI_Request requests[2];
  for (int i = 0; i < 2; ++i) {
    if (rank == 0) MPI_Psend_init(out, 1, 8 + i, MPI_CHAR, 1, 4, WORLD, MPI_INFO_NULL, &requests[i]);
    if (rank == 1) MPI_Precv_init(in[i], 1, 8 + i, MPI_CHAR, 0, 4, WORLD, MPI_INFO_NULL, &requests[i]);
  }
  start_crosswise(requests);
  for (int i = 0; rank == 0 && i < 2; ++i) MPI_Pready(0, requests[i]);
  end_both(requests);
}

static void persistent_collectives(void) {
  MPI_Request requests[2];
  for (int root = 0; root < 2; ++root)
    MPI_Bcast_init(in[root], 1, MPI_CHAR, root, WORLD, MPI_INFO_NULL, &requests[root]);
  start_crosswise(requests);
  end_both(requests);
}
#endif

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  RUN(probes_in_another_order);
  RUN(posted_while_paused);
#if MPI_VERSION >= 4
  RUN(communicators_from_a_group);
  RUN(partitioned);
  RUN(persistent_collectives);
#endif
  return MPI_Finalize();
}
