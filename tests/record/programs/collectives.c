/* Collective operations and communicators on three ranks. test_collectives.py spells out what each must leave. */
#include "cases.h"

static int rank;
static int out[100];
static int in[100];
static const int counts[] = {1, 2, 3};
static const int places[] = {0, 8, 24};

static void rooted(void) {
  MPI_Barrier(WORLD);
  MPI_Bcast(in, 5, MPI_INT, 1, WORLD);
  MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 2, WORLD);
  /* What only the root needs is null elsewhere. */
  MPI_Datatype root_type = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL;
  const int* const root_counts = rank == 0 ? counts : NULL;
  MPI_Gather(out, 2, MPI_INT, in, 2, root_type, 0, WORLD);
  MPI_Gatherv(out, counts[rank], MPI_INT, in, root_counts, places, root_type, 0, WORLD);
  MPI_Scatter(out, 2, root_type, in, 2, MPI_INT, 0, WORLD);
  MPI_Scatterv(out, root_counts, places, root_type, in, counts[rank], MPI_INT, 0, WORLD);
}

static void all_to_all(void) {
  const int mine[] = {counts[rank], counts[rank], counts[rank]};
  const int ones[] = {1, 1, 1};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
  const MPI_Datatype my_types[] = {types[rank], types[rank], types[rank]};
  MPI_Allreduce(out, in, 3, MPI_INT, MPI_SUM, WORLD);
  MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  MPI_Alltoallv(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
  MPI_Alltoallw(out, ones, places, types, in, ones, places, my_types, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
  MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

static void in_place(void) {
  int sum = rank + 1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
  CHECK(sum == 6);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
  if (rank == 1) {
    MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 2, MPI_INT, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, 1, WORLD);
  } else {
    MPI_Gather(out, 2, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, 1, WORLD);
    MPI_Scatter(NULL, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, 1, WORLD);
  }
}

static void nonblocking(void) {
  MPI_Request requests[3];
  MPI_Ibarrier(WORLD, &requests[0]);
  MPI_Ibcast(in + 50, 5, MPI_INT, 2, WORLD, &requests[1]);
  MPI_Iallreduce(out, in, 3, MPI_INT, MPI_SUM, WORLD, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void) {
#if MPI_VERSION >= 4
  MPI_Request request;
  MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
#endif
}

/* From the communicator's first rank to its last. It is named by the sender alone, and then freed. */
static void pass_on(MPI_Comm comm, const char* name) {
  int place = 0;
  int size = 0;
  if (comm == MPI_COMM_NULL) return;
  MPI_Comm_rank(comm, &place);
  MPI_Comm_size(comm, &size);
  if (place == 0) MPI_Comm_set_name(comm, name);
  MPI_Sendrecv(out, 1, MPI_INT, place == 0 ? size - 1 : MPI_PROC_NULL, 0, in, 1, MPI_INT,
               place == size - 1 ? 0 : MPI_PROC_NULL, 0, comm, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
}

static void communicators(void) {
  MPI_Comm comm;
  MPI_Comm second;
  MPI_Request request;
  MPI_Comm_split(WORLD, rank % 2, -rank, &comm);
  pass_on(comm, rank % 2 == 0 ? "even, reversed" : "odd");
  MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &comm);
  pass_on(comm, "without 0");

  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_idup(WORLD, &second, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  pass_on(second, "idup");
  pass_on(comm, "dup");

  const int pair[] = {1, 0};
  MPI_Group everyone;
  MPI_Group two;
  MPI_Comm_group(WORLD, &everyone);
  MPI_Group_incl(everyone, 2, pair, &two);
  comm = MPI_COMM_NULL;
  if (rank < 2) MPI_Comm_create_group(WORLD, two, 5, &comm);
  pass_on(comm, "group");
  MPI_Group_free(&two);
  MPI_Group_free(&everyone);

  MPI_Cart_create(WORLD, 1, &counts[2], pair, 0, &comm);
  pass_on(comm, "ring");
  MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

/* Ranks 0 and 1 on one side, and rank 2 on the other. */
static void intercommunicator(void) {
  MPI_Comm side;
  MPI_Comm inter;
  MPI_Comm merged;
  MPI_Comm_split(WORLD, rank / 2, 0, &side);
  MPI_Intercomm_create(side, 0, WORLD, rank < 2 ? 2 : 0, 7, &inter);
  MPI_Comm_set_name(inter, "inter");
  if (rank == 1) MPI_Send(out, 2, MPI_INT, 0, 3, inter);
  if (rank == 2) MPI_Recv(in, 2, MPI_INT, MPI_ANY_SOURCE, 3, inter, MPI_STATUS_IGNORE);
  const int roots[] = {MPI_PROC_NULL, MPI_ROOT, 1};
  MPI_Bcast(in, 4, MPI_INT, roots[rank], inter);
  MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, inter);
  MPI_Intercomm_merge(inter, rank < 2, &merged);
  pass_on(merged, "merged");
  MPI_Comm_free(&inter);
  MPI_Comm_free(&side);
}

/* A line of the three ranks, and a graph in which rank 0 sends to the others. */
static void neighbourhoods(void) {
  const int not_periodic = 0;
  const int others[] = {1, 2};
  const int first = 0;
  const int mine[] = {counts[rank], counts[rank]};
  const int theirs[] = {rank > 0 ? counts[rank - 1] : 50, rank < 2 ? counts[rank + 1] : 50};
  MPI_Comm line;
  MPI_Comm star;
  MPI_Request request;
  MPI_Cart_create(WORLD, 1, &counts[2], &not_periodic, 0, &line);
  MPI_Dist_graph_create_adjacent(WORLD, rank > 0, &first, counts, rank == 0 ? 2 : 0, others, counts, MPI_INFO_NULL, 0,
                                 &star);
  MPI_Comm_set_name(line, "line");
  MPI_Comm_set_name(star, "star");
  MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line);
  MPI_Neighbor_alltoallv(out, mine, places, MPI_INT, in, theirs, places, MPI_INT, line);
  MPI_Ineighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, star, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&line);
  MPI_Comm_free(&star);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  RUN(rooted);
  RUN(all_to_all);
  RUN(in_place);
  RUN(nonblocking);
  RUN(persistent);
  RUN(communicators);
  RUN(intercommunicator);
  RUN(neighbourhoods);
  return MPI_Finalize();
}
