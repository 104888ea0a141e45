/* Point-to-point cases on two ranks. test_messages.py spells out what each must leave in the trace. */
#include <pthread.h>

#include "cases.h"

static int rank;
static int out[100];
static int in[100][100];

static void send_ints(int count, int tag) { MPI_Send(out, count, MPI_INT, 1 - rank, tag, WORLD); }
static void receive_ints(int tag) { MPI_Recv(in, 100, MPI_INT, 1 - rank, tag, WORLD, MPI_STATUS_IGNORE); }
static void post(int tag, MPI_Request* request) { MPI_Irecv(in[tag], 100, MPI_INT, 1 - rank, tag, WORLD, request); }

static void blocking(void) {
  static char room[1000];
  if (rank == 1) {
    for (int tag = 1; tag <= 3; ++tag) receive_ints(tag);
    return;
  }
  void* detached = NULL;
  int size = 0;
  MPI_Buffer_attach(room, sizeof room);
  send_ints(3, 1);
  MPI_Ssend(out, 0, MPI_INT, 1, 2, WORLD);
  MPI_Bsend(out, 2, MPI_DOUBLE, 1, 3, WORLD);
  MPI_Buffer_detach((void*)&detached, &size);
}

static void wildcards(void) {
  MPI_Status status;
  MPI_Request request;
  if (rank == 1) {
    send_ints(5, 41);
    send_ints(6, 42);
    return;
  }
  MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
  CHECK(status.MPI_SOURCE == 1 && status.MPI_TAG == 41);
  MPI_Irecv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void waits(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[2];
  int index = 0;
  int indices[2];
  if (rank == 0) {
    for (int tag = 1; tag <= 4; ++tag) send_ints(tag, tag);
    return;
  }
  post(1, &requests[0]);
  post(2, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  post(3, &requests[1]);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
  post(4, &requests[1]);
  MPI_Waitsome(2, requests, &index, indices, statuses);
  CHECK(index == 1 && indices[0] == 1 && statuses[0].MPI_TAG == 4);
  MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
  MPI_Waitsome(2, requests, &index, indices, MPI_STATUSES_IGNORE);
}

static void tests(void) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int index = 0;
  int indices[2];
  if (rank == 0) {
    receive_ints(9);
    for (int tag = 1; tag <= 5; ++tag) send_ints(tag, tag);
    return;
  }
  int done = 0;
  post(1, &requests[0]);
  MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
  CHECK(!done);
  send_ints(0, 9);
  while (!done) MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
  post(2, &requests[0]);
  post(3, &requests[1]);
  for (done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
  post(4, &requests[1]);
  for (done = 0; !done;) MPI_Testany(2, requests, &index, &done, MPI_STATUS_IGNORE);
  post(5, &requests[1]);
  for (done = 0; !done;) MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
}

/* Small sends finish at once, and then share one handle. */
static void shared_handle(void) {
  MPI_Request requests[3];
  if (rank == 1) {
    for (int tag = 0; tag < 3; ++tag) receive_ints(tag);
    return;
  }
  for (int tag = 0; tag < 3; ++tag) MPI_Isend(out, 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void many_requests(void) {
  MPI_Request requests[100];
  for (int tag = 0; tag < 100; ++tag) {
    if (rank == 0) MPI_Isend(out, 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
    if (rank == 1) post(tag, &requests[tag]);
  }
  MPI_Waitall(100, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void) {
  MPI_Request request;
  if (rank == 0) MPI_Send_init(out, 7, MPI_INT, 1, 8, WORLD, &request);
  if (rank == 1) MPI_Recv_init(in, 100, MPI_INT, 0, MPI_ANY_TAG, WORLD, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Startall(1, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
  MPI_Request_free(&request);
}

static void cancelled_and_freed(void) {
  MPI_Request request;
  if (rank == 0) {
    MPI_Isend(out, 1, MPI_INT, 1, 5, WORLD, &request);
    MPI_Request_free(&request);
    return;
  }
  post(77, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  receive_ints(5);
}

static void matched_probes(void) {
  MPI_Message message;
  MPI_Request request;
  if (rank == 0) {
    send_ints(2, 1);
    send_ints(3, 2);
    return;
  }
  MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Mprobe(MPI_ANY_SOURCE, 1, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 100, MPI_INT, &message, MPI_STATUS_IGNORE);
  for (int found = 0; !found;) MPI_Improbe(0, 2, WORLD, &found, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in, 100, MPI_INT, &message, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void sendrecv(void) {
  MPI_Sendrecv(out, 1 + rank, MPI_INT, 1 - rank, rank, in, 100, MPI_INT, 1 - rank, MPI_ANY_TAG, WORLD,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 3, MPI_INT, rank == 0 ? 1 : MPI_PROC_NULL, 6, rank == 1 ? 0 : MPI_PROC_NULL, 6, WORLD,
                       MPI_STATUS_IGNORE);
}

static void proc_null(void) {
  MPI_Request requests[3];
  MPI_Message message;
  MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  MPI_Irecv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
  MPI_Send_init(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
  MPI_Start(&requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[2]);
  MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Three blocks of two ints. The receiver has room for more, and frees its type before the message is complete. */
static void derived_type(void) {
  MPI_Datatype type;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Type_vector(3, 2, 5, MPI_INT, &type);
  MPI_Type_commit(&type);
  if (rank == 0) MPI_Send(out, 2, type, 1, 1, WORLD);
  if (rank == 1) MPI_Irecv(in, 4, type, 0, 1, WORLD, &request);
  MPI_Type_free(&type);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void failed_calls(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  CHECK(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS);
  CHECK(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) != MPI_SUCCESS);
  CHECK(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL) != MPI_SUCCESS);
  CHECK(MPI_Bcast(out, 1, MPI_INT, 99, WORLD) != MPI_SUCCESS);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void mpi_4(void) {
#if MPI_VERSION >= 4
  MPI_Request request;
  if (rank == 0) MPI_Send_c(out, 2, MPI_INT, 1, 1, WORLD);
  if (rank == 1) MPI_Recv_c(in, 100, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Isendrecv(out, 3, MPI_INT, 1 - rank, 2, in, 3, MPI_INT, 1 - rank, 2, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
}

enum { THREADS = 3, ROUNDS = 20 };
static MPI_Request handed_over[THREADS];

/* Thread T uses tag T. Its last receive is completed by the main thread. */
static void* exchange_in_thread(void* argument) {
  const int tag = *(int*)argument;
  for (int round = 0; round < ROUNDS; ++round) {
    MPI_Request requests[2];
    post(tag, &requests[0]);
    MPI_Isend(out, 1 + tag, MPI_INT, 1 - rank, tag, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  post(10 + tag, &handed_over[tag]);
  return NULL;
}

static void threads(void) {
  pthread_t workers[THREADS];
  int tags[THREADS] = {0, 1, 2};
  for (int i = 0; i < THREADS; ++i) pthread_create(&workers[i], NULL, exchange_in_thread, &tags[i]);
  for (int i = 0; i < THREADS; ++i) pthread_join(workers[i], NULL);
  for (int i = 0; i < THREADS; ++i) send_ints(1, 10 + i);
  MPI_Waitall(THREADS, handed_over, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  CHECK(provided == MPI_THREAD_MULTIPLE);
  MPI_Comm_rank(WORLD, &rank);
  RUN(blocking);
  RUN(wildcards);
  RUN(waits);
  RUN(tests);
  RUN(shared_handle);
  RUN(many_requests);
  RUN(persistent);
  RUN(cancelled_and_freed);
  RUN(matched_probes);
  RUN(sendrecv);
  RUN(proc_null);
  RUN(derived_type);
  RUN(failed_calls);
  RUN(mpi_4);
  RUN(threads);
  return MPI_Finalize();
}
