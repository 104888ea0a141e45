#include "record/mpi/requests.hpp"

#include <algorithm>

#include "record/mpi/collectives.hpp"
#include "record/mpi/communicators.hpp"
#include "record/mpi/paused_receives.hpp"

namespace otfmill::record {
namespace {

using PendingKind = Pending::Kind;
using MatchedProbe = Attribute<attribute_id(format::mpi::attribute::matched_probe)>;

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

void start_while_paused(Pending& pending) {
  pending.posted_while_paused = true;
  pending.id = paused_receives::add();
}

template <class... Attributes>
void start_receiving(Call& call, Pending& pending, Attributes... attributes) {
  if (!call.recorded()) return start_while_paused(pending);
  paused_receives::catch_up(call.thread().events, call.start());
  pending.id = call.thread().new_request_id();
  call.write_at_start(event::MpiIrecvRequest{pending.id}, attributes...);
}

/// Gives the request its id.
void write_start(Call& call, Pending& pending) {
  if (pending.receives()) return start_receiving(call, pending);
  pending.id = call.thread().new_request_id();
  if (pending.kind == PendingKind::send) {
    call.write_at_start(event::MpiIsend{pending.peer, pending.comm, pending.tag, pending.sent, pending.id});
  } else {
    call.write_at_start(event::NonBlockingCollectiveRequest{pending.id});
  }
}

void write_end(EventStream& events, std::uint64_t ticks, const Pending& pending, const MPI_Status& status) {
  if (pending.kind == PendingKind::collective) {
    write_collective_end(events, ticks, pending,
                         event::NonBlockingCollectiveComplete{pending.operation, pending.comm, pending.peer,
                                                              pending.sent, pending.received, pending.id});
  } else if (pending.kind == PendingKind::one_sided) {
    events.write(ticks, event::RmaOpCompleteNonBlocking{{pending.object}, pending.id});
  } else if (pending.kind == PendingKind::file) {
    events.write(ticks, event::IoOperationComplete{{pending.object}, bytes_of(status), pending.id});
  } else if (pending.kind == PendingKind::exchange) {
    events.write(ticks, event::MpiIrecv{pending.peer, pending.comm, pending.tag, pending.received, pending.id});
  } else if (was_cancelled(status)) {
    events.write(ticks, event::MpiRequestCancelled{pending.id});
  } else if (pending.kind == PendingKind::send) {
    events.write(ticks, event::MpiIsendComplete{pending.id});
  } else {
    const auto source = static_cast<std::uint32_t>(status.MPI_SOURCE);
    const auto tag = static_cast<std::uint32_t>(status.MPI_TAG);
    events.write(ticks, event::MpiIrecv{source, pending.comm, tag, bytes_of(status), pending.id});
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

void requests::write_completion(Call& call, const Pending& pending, const MPI_Status& status) {
  if (pending.id == 0) return;
  EventsLock lock;
  if (!call.recorded()) lock.lock();
  ThreadRecorder* const thread = call.recorded() || tracing(OTFMILL_TRACE_MPI) ? ThreadRecorder::current() : nullptr;
  if (thread == nullptr) {
    if (pending.posted_while_paused) paused_receives::remove(pending.id);
    return;
  }
  if (pending.posted_while_paused)
    paused_receives::catch_up(thread->events, call.recorded() ? call.start() : call.end());
  write_end(thread->events, call.end(), pending, status);
}

void requests::start(Call& call, const MPI_Request* request, Pending pending) {
  write_start(call, pending);
  await(call, request, pending);
}

void requests::await(Call& call, const MPI_Request* request, const Pending& pending) {
  if (!pending_requests.add(sighting_of(*request, request, call.end()), pending)) write_completion(call, pending, {});
}

void requests::prepare_persistent(const MPI_Request* request, Pending pending) {
  pending.persistent = true;
  pending_requests.add(sighting_of(*request, request, Clock::now()), pending);
}

void requests::start_persistent(Call& call, const MPI_Request* request) {
  if (!call.recorded() && !call.paused()) return;
  const PendingTable::Sighting sighting = sighting_of(*request, request, call.end());
  std::optional<Pending> pending = pending_requests.take(sighting);
  if (!pending) return;
  if (call.recorded() || pending->receives()) write_start(call, *pending);
  pending_requests.add(sighting, *pending);
}

void requests::abandon(Call& call, const MPI_Request* request) {
  const std::optional<Pending> pending = pending_requests.take(sighting_of(*request, request, UINT64_MAX));
  if (!pending || pending->id == 0) return;
  // OTF2 counts a send as complete when its request is freed. A receive can be told only if it has arrived.
  MPI_Status status{};
  int done = 1;
  if (pending->kind != PendingKind::send) PMPI_Request_get_status(*request, &done, &status);
  if (done != 0) {
    write_completion(call, *pending, status);
  } else if (pending->posted_while_paused) {
    paused_receives::remove(pending->id);
  }
}

void requests::add_matched(Call& call, MPI_Message message, MPI_Comm comm) {
  const CommId id = communicators::find(comm).id;
  if (message == MPI_MESSAGE_NO_PROC || !id.defined()) return;
  Pending pending{.kind = PendingKind::receive, .comm = id};
  if (call.recorded() || call.paused()) start_receiving(call, pending, MatchedProbe{1});
  matched_messages.add({bits_of(message), nullptr, call.end()}, pending);
}

Pending requests::take_matched(const MPI_Message* message) {
  if (message == nullptr) return {};
  return matched_messages.take({bits_of(*message), nullptr, UINT64_MAX}).value_or(Pending{});
}

Completion::Completion(Function function, int count, const MPI_Request* requests, MPI_Status* statuses,
                       int status_count)
    : call_(function), count_(requests != nullptr ? std::max(count, 0) : 0), requests_(requests), statuses_(statuses) {
  handles_ = handle_room_.make(count_);
  std::copy_n(requests, count_, handles_);
  if (statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE) statuses_ = status_room_.make(status_count);
  start_ = call_.recorded() ? call_.start() : Clock::now();
}

[[gnu::flatten]] void Completion::complete(int result, int index, const MPI_Status& status) {
  if (index < 0 || index >= count_ || handles_[index] == MPI_REQUEST_NULL) return;
  const bool each_has_error = result != MPI_SUCCESS && class_of(result) == MPI_ERR_IN_STATUS;
  if (each_has_error && class_of(status.MPI_ERROR) == MPI_ERR_PENDING) return;

  const PendingTable::Sighting sighting = sighting_of(handles_[index], &requests_[index], start_);
  std::optional<Pending> pending = pending_requests.take(sighting);
  if (!pending) return;
  if (!each_has_error || has_outcome(status.MPI_ERROR)) requests::write_completion(call_, *pending, status);
  pending->id = 0;
  pending->posted_while_paused = false;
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
