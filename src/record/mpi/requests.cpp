#include "record/mpi/requests.hpp"

#include <algorithm>

#include "record/mpi/communicators.hpp"

namespace otfmill::record {
namespace {

using PendingKind = Pending::Kind;

constinit PendingTable pending_requests;
constinit PendingTable matched_messages;

PendingTable::Sighting sighting_of(MPI_Request handle, const MPI_Request* variable, std::uint64_t ticks) {
  return {bits_of(handle), static_cast<const void*>(variable), ticks};
}

int class_of(int error) {
  int error_class = error;
  PMPI_Error_class(error, &error_class);
  return error_class;
}

bool was_cancelled(const MPI_Status& status) {
  int cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  return cancelled != 0;
}

/// Gives the request its id.
void write_start(Call& call, Pending& pending) {
  EventStream& events = call.thread().events;
  pending.id = call.thread().new_request_id();
  if (pending.kind == PendingKind::send) {
    events.write(call.start(), event::MpiIsend{pending.peer, pending.comm, pending.tag, pending.sent, pending.id});
  } else if (pending.kind == PendingKind::collective) {
    events.write(call.start(), event::NonBlockingCollectiveRequest{pending.id});
  } else {
    events.write(call.start(), event::MpiIrecvRequest{pending.id});
  }
}

/// A request whose start is in the trace gets its end there too, even from a call that is left out.
void write_completion(Call& call, const Pending& pending, const MPI_Status& status) {
  if (pending.id == 0 || !(call.recorded() || tracing(OTFMILL_TRACE_MPI))) return;
  ThreadRecorder* const thread = ThreadRecorder::current();
  if (thread == nullptr) return;
  EventStream& events = thread->events;
  if (pending.kind == PendingKind::collective) {
    events.write(call.end(), event::NonBlockingCollectiveComplete{pending.operation, pending.comm, pending.peer,
                                                                  pending.sent, pending.received, pending.id});
  } else if (pending.kind == PendingKind::exchange) {
    // MPICH 4.0 leaves an earlier request's values in the status of an MPI_Isendrecv, so the arguments stand in.
    events.write(call.end(), event::MpiIrecv{pending.peer, pending.comm, pending.tag, pending.received, pending.id});
  } else if (was_cancelled(status)) {
    events.write(call.end(), event::MpiRequestCancelled{pending.id});
  } else if (pending.kind == PendingKind::send) {
    events.write(call.end(), event::MpiIsendComplete{pending.id});
  } else {
    const auto source = static_cast<std::uint32_t>(status.MPI_SOURCE);
    const auto tag = static_cast<std::uint32_t>(status.MPI_TAG);
    events.write(call.end(), event::MpiIrecv{source, pending.comm, tag, bytes_of(status), pending.id});
  }
}

}  // namespace

std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  if (count <= 0 || type == MPI_DATATYPE_NULL || type == MPI_Datatype{}) return 0;
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return count * size;
}

std::uint64_t bytes_of(const MPI_Status& status) {
  int bytes = 0;
  PMPI_Get_count(&status, MPI_BYTE, &bytes);
  if (bytes != MPI_UNDEFINED) return bytes;
  MPI_Count many = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &many);
  return many;
}

bool has_outcome(int result) {
  return result == MPI_SUCCESS || class_of(result) == MPI_ERR_TRUNCATE || class_of(result) == MPI_ERR_IN_STATUS;
}

void requests::start(Call& call, const MPI_Request* request, Pending pending) {
  write_start(call, pending);
  if (!pending_requests.add(sighting_of(*request, request, call.end()), pending)) write_completion(call, pending, {});
}

void requests::prepare_persistent(const MPI_Request* request, Pending pending) {
  pending.persistent = true;
  pending_requests.add(sighting_of(*request, request, Clock::now()), pending);
}

void requests::start_persistent(Call& call, const MPI_Request* request) {
  if (!call.recorded()) return;
  const PendingTable::Sighting sighting = sighting_of(*request, request, call.end());
  std::optional<Pending> pending = pending_requests.take(sighting);
  if (!pending) return;
  write_start(call, *pending);
  pending_requests.add(sighting, *pending);
}

void requests::abandon(Call& call, const MPI_Request* request) {
  const std::optional<Pending> pending = pending_requests.take(sighting_of(*request, request, UINT64_MAX));
  if (!pending || pending->id == 0) return;
  // OTF2 counts a send as complete when its request is freed. A receive can be told only if it has arrived.
  MPI_Status status{};
  int done = 1;
  if (pending->kind != PendingKind::send) PMPI_Request_get_status(*request, &done, &status);
  if (done != 0) write_completion(call, *pending, status);
}

void requests::add_matched(Call& call, MPI_Message message, MPI_Comm comm) {
  const CommId id = communicators::find(comm).id;
  if (message == MPI_MESSAGE_NO_PROC || !id.defined()) return;
  matched_messages.add({bits_of(message), nullptr, call.end()}, {.kind = PendingKind::receive, .comm = id});
}

CommId requests::take_matched(MPI_Message message) {
  return matched_messages.take({bits_of(message), nullptr, UINT64_MAX}).value_or(Pending{}).comm;
}

Completion::Completion(Function function, int count, const MPI_Request* requests, MPI_Status* statuses,
                       int status_count)
    : call_(function), count_(requests != nullptr ? std::max(count, 0) : 0), requests_(requests), statuses_(statuses) {
  handles_ = handle_room_.make(count_);
  std::copy_n(requests, count_, handles_);
  if (statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE) statuses_ = status_room_.make(status_count);
  start_ = call_.recorded() ? call_.start() : Clock::now();
}

void Completion::complete(int result, int index, const MPI_Status& status) {
  if (index < 0 || index >= count_ || handles_[index] == MPI_REQUEST_NULL) return;
  const bool each_has_error = result != MPI_SUCCESS && class_of(result) == MPI_ERR_IN_STATUS;
  if (each_has_error && class_of(status.MPI_ERROR) == MPI_ERR_PENDING) return;

  const PendingTable::Sighting sighting = sighting_of(handles_[index], &requests_[index], start_);
  std::optional<Pending> pending = pending_requests.take(sighting);
  if (!pending) return;
  if (!each_has_error || has_outcome(status.MPI_ERROR)) write_completion(call_, *pending, status);
  pending->id = 0;
  if (pending->persistent && requests_[index] != MPI_REQUEST_NULL) pending_requests.add(sighting, *pending);
}

int Completion::all(int result, const int* done) {
  if (!has_outcome(result)) return result;
  const bool failed_poll = result == MPI_SUCCESS && done != nullptr && *done == 0;
  call_.set_failed_poll(failed_poll);
  for (int index = 0; !failed_poll && index < count_; ++index) complete(result, index, statuses_[index]);
  return result;
}

int Completion::any(int result, const int* index, const int* done) {
  if (!has_outcome(result)) return result;
  call_.set_failed_poll(done != nullptr && *done == 0);
  if (done == nullptr || *done != 0) complete(result, *index, *statuses_);
  return result;
}

int Completion::some(int result, const int* count, const int* indices) {
  if (!has_outcome(result) || *count == MPI_UNDEFINED) return result;
  call_.set_failed_poll(*count == 0);
  for (int i = 0; i < *count; ++i) complete(result, indices[i], statuses_[i]);
  return result;
}

}  // namespace otfmill::record
