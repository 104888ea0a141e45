/* One-sided calls and MPI-IO on two ranks. test_windows_and_files.py spells out what each case must leave. */
#include "cases.h"

static int rank;
static int out[100];
static int in[100];

static MPI_Win make_window(const char* name) {
  MPI_Win win;
  int* memory = NULL;
  MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, (void*)&memory, &win);
  if (rank == 1) MPI_Win_set_name(win, name);
  return win;
}

static void fences(void) {
  static int memory[100];
  MPI_Win win;
  MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, WORLD, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) {
    MPI_Put(out, 3, MPI_INT, 1, 0, 3, MPI_INT, win);
    MPI_Put(out, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, win);
    MPI_Get(in, 2, MPI_INT, 1, 10, 2, MPI_INT, win);
    MPI_Accumulate(out, 5, MPI_INT, 1, 20, 5, MPI_INT, MPI_SUM, win);
  }
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
}

static void locks(void) {
  MPI_Win win = make_window("locked");
  if (rank == 0) {
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    MPI_Fetch_and_op(out, in, MPI_INT, 1, 0, MPI_NO_OP, win);
    MPI_Win_flush_local(1, win);
    MPI_Compare_and_swap(out, out + 1, in, MPI_INT, 1, 0, win);
    MPI_Win_unlock(1, win);
    MPI_Win_lock_all(0, win);
    MPI_Get_accumulate(out, 2, MPI_INT, in, 2, MPI_INT, 0, 0, 2, MPI_INT, MPI_SUM, win);
    MPI_Put(out, 1, MPI_INT, 1, 5, 1, MPI_INT, win);
    MPI_Win_flush(1, win);
    MPI_Rget(in + 10, 4, MPI_INT, 1, 10, 4, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_sync(win);
    MPI_Win_unlock_all(win);
  }
  MPI_Win_free(&win);
}

static void epochs(void) {
  const int other = 1 - rank;
  MPI_Group everyone;
  MPI_Group peer;
  MPI_Win win = make_window("exposed");
  MPI_Comm_group(WORLD, &everyone);
  MPI_Group_incl(everyone, 1, &other, &peer);
  if (rank == 0) {
    MPI_Win_start(peer, 0, win);
    MPI_Put(out, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_complete(win);
  } else {
    MPI_Win_post(peer, 0, win);
    MPI_Win_wait(win);
  }
  MPI_Group_free(&peer);
  MPI_Group_free(&everyone);
  MPI_Win_free(&win);
}

/* The file has 80 bytes in the end, so the last read is short. */
static void shared_file(void) {
  MPI_File file;
  MPI_Request request;
  MPI_Status status;
  int count = 0;
  CHECK(MPI_File_open(WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_File_write_at_all(file, 20 * rank, out, 5, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, 40 + 12 * rank, out, 3, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_write_at_all_begin(file, 64 + 8 * rank, out, 1, MPI_DOUBLE);
  MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_read(file, in, 100, MPI_INT, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == 20);
  MPI_File_close(&file);
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_File_delete("shared.dat", MPI_INFO_NULL);
}

static void own_files(void) {
  MPI_File file;
  const int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
  CHECK(MPI_File_open(MPI_COMM_SELF, "missing/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
  MPI_File_open(MPI_COMM_SELF, rank == 0 ? "./zero.dat" : "./one.dat", mode, MPI_INFO_NULL, &file);
  MPI_File_write(file, out, 7, MPI_CHAR, MPI_STATUS_IGNORE);
  CHECK(MPI_File_read(file, in, 1, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS);
  MPI_File_close(&file);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  RUN(fences);
  RUN(locks);
  RUN(epochs);
  RUN(own_files);
  RUN(shared_file);
  return MPI_Finalize();
}
