#include "record/mpi/files.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include "record/mpi/collectives.hpp"
#include "record/mpi/handle_table.hpp"
#include "record/mpi/requests.hpp"

namespace otfmill::record::files {
namespace {

HandleTable<MPI_File, OpenFile>& open_files() {
  static auto* const table = new HandleTable<MPI_File, OpenFile>;
  return *table;
}

/// A name with the prefix of a file system, such as `lustre:`, stays as it is.
std::string path_of(const std::string& name) {
  if (name.find(':') < name.find('/')) return name;
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(name, error);
  return error ? name : path.lexically_normal().string();
}

IoFileId define_file(const char* name) {
  static std::mutex mutex;
  static auto* const ids = new std::map<std::string, IoFileId>;
  const std::lock_guard lock(mutex);
  const auto [entry, added] = ids->try_emplace(path_of(name), IoFileId{static_cast<std::uint32_t>(ids->size())});
  if (added) Recording::instance()->append({JournalEntry::Kind::file, {}, entry->first});
  return entry->second;
}

template <class Flags>
Flags flag_if(bool set, Flags flag) {
  return set ? flag : Flags::none;
}

template <class Flags, class... More>
Flags joined(Flags first, More... more) {
  return Flags{(static_cast<std::uint32_t>(first) | ... | static_cast<std::uint32_t>(more))};
}

event::IoCreateHandle creation_of(IoHandleId handle, int mode) {
  const auto has = [&](int bit) { return (mode & bit) != 0; };
  const IoAccessMode without_both = has(MPI_MODE_WRONLY) ? IoAccessMode::write_only : IoAccessMode::read_only;
  return {handle, has(MPI_MODE_RDWR) ? IoAccessMode::read_write : without_both,
          joined(flag_if(has(MPI_MODE_CREATE), IoCreationFlags::create),
                 flag_if(has(MPI_MODE_EXCL), IoCreationFlags::exclusive),
                 flag_if(has(MPI_MODE_SEQUENTIAL), IoCreationFlags::no_seek),
                 flag_if(has(MPI_MODE_UNIQUE_OPEN), IoCreationFlags::unique)),
          joined(flag_if(has(MPI_MODE_APPEND), IoStatusFlags::append),
                 flag_if(has(MPI_MODE_DELETE_ON_CLOSE), IoStatusFlags::delete_on_close))};
}

}  // namespace

void opened(Call& call, MPI_File file, MPI_Comm comm, const char* name, int mode) {
  const CommId comm_id = communicators::find(comm).id;
  if (!comm_id.defined()) return;
  const IoFileId file_id = define_file(name);
  const OpenFile open = open_files().add(file, [&](std::uint32_t number) {
    Recording::instance()->append({JournalEntry::Kind::file_handle, {file_id.value, comm_id.value}});
    return OpenFile{{number}, comm_id, (mode & MPI_MODE_DELETE_ON_CLOSE) != 0 ? file_id : IoFileId{}};
  });
  if (!call.recorded()) return;
  call.write_at_start(event::MpiCollectiveBegin{});
  call.write_at_end(creation_of(open.handle, mode));
  call.write_at_end(event::MpiCollectiveEnd{CollectiveOp::create_handle, comm_id, no_root});
}

void deleted(Call& call, const char* name) {
  if (call.recorded()) call.write_at_end(event::IoDeleteFile{mpi_io, define_file(name)});
}

OpenFile take(const MPI_File* file) { return open_files().take(file).value_or(OpenFile{}); }

void closed(Call& call, const OpenFile& file) {
  if (!call.recorded() || !file.handle.defined()) return;
  call.write_at_start(event::MpiCollectiveBegin{});
  call.write_at_end(event::IoDestroyHandle{file.handle});
  if (file.deleted_on_close.defined()) call.write_at_end(event::IoDeleteFile{mpi_io, file.deleted_on_close});
  call.write_at_end(event::MpiCollectiveEnd{CollectiveOp::destroy_handle, file.comm, no_root});
}

Operation::Operation(Function function, MPI_File file) : call_(function), file_(file) {
  open_files().with(file, [&](OpenFile& open) {
    handle_ = open.handle;
    id_ = std::exchange(open.split_operation, 0);
  });
  if (!call_.recorded()) id_ = 0;
}

Operation::Operation(Function function, MPI_File file, Access access, bool blocking, MPI_Count count, MPI_Datatype type)
    : call_(function), file_(file) {
  if (call_.recorded()) open_files().with(file, [&](const OpenFile& open) { handle_ = open.handle; });
  if (!handle_.defined()) return;
  id_ = call_.thread().new_request_id();
  const IoOperationFlags flags = joined(flag_if(access.collective, IoOperationFlags::collective),
                                        flag_if(!blocking, IoOperationFlags::non_blocking));
  call_.announce(event::IoOperationBegin{handle_, access.mode, flags, bytes_of(count, type), id_});
  announced_ = true;
}

MPI_Status* Operation::status(MPI_Status* given) {
  return status_ = given == MPI_STATUS_IGNORE && id_ != 0 ? &own_status_ : given;
}

int Operation::finish(int result) {
  if (id_ != 0 && result == MPI_SUCCESS) {
    call_.write_at_end(event::IoOperationComplete{handle_, status_ != nullptr ? bytes_of(*status_) : 0, id_});
  } else if (announced_) {
    call_.retract();
  }
  return result;
}

bool Operation::issue(int result) {
  if (!announced_) return false;
  if (result == MPI_SUCCESS) {
    call_.write_at_end(event::IoOperationIssued{handle_, id_});
  } else {
    call_.retract();
  }
  return result == MPI_SUCCESS;
}

int Operation::await(int result, const MPI_Request* request) {
  if (issue(result)) requests::await(call_, request, {.kind = Pending::Kind::file, .object = handle_.value, .id = id_});
  return result;
}

int Operation::await_split_end(int result) {
  if (issue(result)) open_files().with(file_, [&](OpenFile& open) { open.split_operation = id_; });
  return result;
}

}  // namespace otfmill::record::files
