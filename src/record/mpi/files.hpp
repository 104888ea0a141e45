#pragma once

// The records of MPI-IO.

#include <cstdint>

#include "record/mpi/call.hpp"

namespace otfmill::record::files {

/// These follow a call that succeeded, and keep track of the file even if the call is not recorded.
void opened(Call& call, MPI_File file, MPI_Comm comm, const char* name, int mode);
void deleted(Call& call, const char* name);

struct OpenFile {
  IoHandleId handle;
  CommId comm;
  IoFileId deleted_on_close;
  std::uint64_t split_operation = 0;  ///< The id of the one between its `_begin` and `_end`.
};

/// Call the first before MPI closes the file, and the second if that succeeded.
OpenFile take(const MPI_File* file);
void closed(Call& call, const OpenFile& file);

struct Access {
  IoOperationMode mode{};
  bool collective = false;
};

/// Surrounds a call that reads, writes or flushes. Each of its last functions takes what MPI returned, and returns it.
class Operation {
 public:
  /// For the `_end` of a split operation.
  Operation(Function function, MPI_File file);
  Operation(Function function, MPI_File file, Access access, bool blocking, MPI_Count count, MPI_Datatype type);

  /// Returns the status to give to MPI.
  MPI_Status* status(MPI_Status* given);

  int finish(int result);
  int await(int result, const MPI_Request* request);
  int await_split_end(int result);

 private:
  [[nodiscard]] bool issue(int result);

  Call call_;
  MPI_File file_;
  IoHandleId handle_;
  std::uint64_t id_ = 0;  ///< 0 if nothing is recorded.
  bool announced_ = false;
  MPI_Status own_status_{};
  MPI_Status* status_ = nullptr;
};

}  // namespace otfmill::record::files
