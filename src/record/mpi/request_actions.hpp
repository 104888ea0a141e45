#pragma once

// What the wrappers of the Wait, Test and Start families do. `mpi` calls the function that is wrapped.

#include "record/mpi/requests.hpp"

namespace otfmill::record::action {

int wait(auto mpi, MPI_Request* request, MPI_Status* status) {
  Completion completion(mpi.function, 1, request, status, 1);
  return completion.all(mpi(request, completion.statuses()), nullptr);
}

int test(auto mpi, MPI_Request* request, int* done, MPI_Status* status) {
  Completion completion(mpi.function, 1, request, status, 1);
  return completion.all(mpi(request, done, completion.statuses()), done);
}

int waitall(auto mpi, int count, MPI_Request* requests, MPI_Status* statuses) {
  Completion completion(mpi.function, count, requests, statuses, count);
  return completion.all(mpi(count, requests, completion.statuses()), nullptr);
}

int testall(auto mpi, int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  Completion completion(mpi.function, count, requests, statuses, count);
  return completion.all(mpi(count, requests, done, completion.statuses()), done);
}

int waitany(auto mpi, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  Completion completion(mpi.function, count, requests, status, 1);
  return completion.any(mpi(count, requests, index, completion.statuses()), index, nullptr);
}

int testany(auto mpi, int count, MPI_Request* requests, int* index, int* done, MPI_Status* status) {
  Completion completion(mpi.function, count, requests, status, 1);
  return completion.any(mpi(count, requests, index, done, completion.statuses()), index, done);
}

int waitsome(auto mpi, int count, MPI_Request* requests, int* completed, int* indices, MPI_Status* statuses) {
  Completion completion(mpi.function, count, requests, statuses, count);
  return completion.some(mpi(count, requests, completed, indices, completion.statuses()), completed, indices);
}

int testsome(auto mpi, auto... arguments) { return waitsome(mpi, arguments...); }

int start(auto mpi, MPI_Request* request) {
  Call call(mpi.function);
  const int result = mpi(request);
  if (result == MPI_SUCCESS) requests::start_persistent(call, request);
  return result;
}

int startall(auto mpi, int count, MPI_Request* all) {
  Call call(mpi.function);
  const int result = mpi(count, all);
  for (int i = 0; result == MPI_SUCCESS && i < count; ++i) requests::start_persistent(call, &all[i]);
  return result;
}

int request_free(auto mpi, MPI_Request* request) {
  Call call(mpi.function);
  if (request != nullptr) requests::abandon(call, request);
  return mpi(request);
}

int request_get_status(auto mpi, MPI_Request request, int* done, MPI_Status* status) {
  Call call(mpi.function);
  const int result = mpi(request, done, status);
  call.set_failed_poll(result == MPI_SUCCESS && *done == 0);
  return result;
}

}  // namespace otfmill::record::action
