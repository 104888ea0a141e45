#pragma once

// A request's life, from the call that starts it to the one that completes it.

#include <array>
#include <cstdint>

#include "record/mpi/call.hpp"
#include "record/mpi/mpi_header.hpp"
#include "record/mpi/pending.hpp"

namespace otfmill::record {

/// 0 for what MPI is about to refuse.
std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type);
std::uint64_t bytes_of(const MPI_Status& status);

/// Whether statuses and indices are valid after a call that returned this. A truncated message was still received.
bool has_outcome(int result);

namespace requests {

/// These follow a call that succeeded. The first needs one that is recorded, or a receive that is paused.
void start(Call& call, const MPI_Request* request, Pending pending);
/// For an operation whose start is written already.
void await(Call& call, const MPI_Request* request, const Pending& pending);
void prepare_persistent(const MPI_Request* request, Pending pending);
void start_persistent(Call& call, const MPI_Request* request);

/// Call this before MPI frees it.
void abandon(Call& call, const MPI_Request* request);

/// A request whose start is in the trace gets its end there too, even from a call that is left out.
void write_completion(Call& call, const Pending& pending, const MPI_Status& status);

/// A probe that matches a message decides which receive gets it, so it counts as posting that receive.
void add_matched(Call& call, MPI_Message message, MPI_Comm comm);
Pending take_matched(const MPI_Message* message);

}  // namespace requests

/// A few elements on the stack, or many on the heap.
template <class T>
class Scratch {
 public:
  T* make(int count) {
    if (count <= std::ssize(few_)) return few_.data();
    many_.resize(count);
    return many_.data();
  }

 private:
  std::array<T, 32> few_;
  format::Buffer<T> many_;
};

/// Surrounds a call of the Wait or Test family. It keeps the handles, which MPI is about to overwrite, and stands in
/// for statuses that the program ignores.
class Completion {
 public:
  Completion(Function function, int count, const MPI_Request* requests, MPI_Status* statuses, int status_count);

  [[nodiscard]] MPI_Status* statuses() const { return statuses_; }

  /// Each takes what MPI returned, and returns it. `done` is null for a Wait.
  int all(int result, const int* done);
  int any(int result, const int* index, const int* done);
  int some(int result, const int* count, const int* indices);

 private:
  void complete(int result, int index, const MPI_Status& status);

  Call call_;
  int count_;
  const MPI_Request* requests_;
  MPI_Request* handles_ = nullptr;
  MPI_Status* statuses_;
  std::uint64_t start_ = 0;
  Scratch<MPI_Request> handle_room_;
  Scratch<MPI_Status> status_room_;
};

}  // namespace otfmill::record
