#pragma once

// What the wrappers of MPI-IO do. The forms with `_at` have an offset before the buffer.

#include "record/mpi/action.hpp"
#include "record/mpi/files.hpp"

namespace otfmill::record {

namespace file_access {
constexpr files::Access read{IoOperationMode::read, false};
constexpr files::Access write{IoOperationMode::write, false};
constexpr files::Access read_together{IoOperationMode::read, true};
constexpr files::Access write_together{IoOperationMode::write, true};
}  // namespace file_access

namespace action {

int file_open(auto mpi, MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* file) {
  return on_success([&](Call& call) { files::opened(call, *file, comm, name, mode); }, mpi, comm, name, mode, info,
                    file);
}

int file_close(auto mpi, MPI_File* file) {
  const files::OpenFile closing = files::take(file);
  return on_success([&](Call& call) { files::closed(call, closing); }, mpi, file);
}

int file_delete(auto mpi, const char* name, MPI_Info info) {
  return on_success([&](Call& call) { files::deleted(call, name); }, mpi, name, info);
}

int file_sync(auto mpi, MPI_File file) {
  files::Operation operation(mpi.function, file, {IoOperationMode::flush, true}, true, 0, {});
  return operation.finish(mpi(file));
}

template <files::Access access>
int blocking_io(auto mpi, MPI_File file, auto... rest) {
  files::Operation operation(mpi.function, file, access, true, from_end<2>(rest...), from_end<1>(rest...));
  std::tuple arguments(file, rest...);
  std::get<MPI_Status*>(arguments) = operation.status(last_of(rest...));
  return operation.finish(std::apply(mpi, arguments));
}

template <files::Access access>
int nonblocking_io(auto mpi, MPI_File file, auto... rest) {
  files::Operation operation(mpi.function, file, access, false, from_end<2>(rest...), from_end<1>(rest...));
  return operation.await(mpi(file, rest...), last_of(rest...));
}

template <files::Access access>
int begin_split_io(auto mpi, MPI_File file, auto... rest) {
  files::Operation operation(mpi.function, file, access, false, from_end<1>(rest...), last_of(rest...));
  return operation.await_split_end(mpi(file, rest...));
}

int end_split_io(auto mpi, MPI_File file, auto* buffer, MPI_Status* status) {
  files::Operation operation(mpi.function, file);
  return operation.finish(mpi(file, buffer, operation.status(status)));
}

}  // namespace action
}  // namespace otfmill::record
