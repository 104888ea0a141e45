#include "record/mpi/messages.hpp"

#include "record/mpi/communicators.hpp"

namespace otfmill::record {
namespace {

/// Its communicator is undefined if there is no message to record.
Pending pending_message(Pending::Kind kind, const Envelope& envelope) {
  if (envelope.peer == MPI_PROC_NULL) return {};
  const CommId comm = communicators::find(envelope.comm).id;
  if (kind == Pending::Kind::receive || !comm.defined()) return {.kind = kind, .comm = comm};
  const std::uint64_t bytes = bytes_of(envelope.count, envelope.type);
  return {.kind = kind,
          .comm = comm,
          .peer = static_cast<std::uint32_t>(envelope.peer),
          .tag = static_cast<std::uint32_t>(envelope.tag),
          .sent = bytes,
          .received = bytes};
}

void start_message(Call& call, Pending::Kind kind, const Envelope& envelope, const MPI_Request* request) {
  if (!call.recorded()) return;
  const Pending pending = pending_message(kind, envelope);
  if (pending.comm.defined()) requests::start(call, request, pending);
}

}  // namespace

void Transfer::send(const Envelope& envelope) {
  if (!call_.recorded()) return;
  const Pending message = pending_message(Pending::Kind::send, envelope);
  sending_ = message.comm.defined();
  if (sending_) call_.announce(event::MpiSend{message.peer, message.comm, message.tag, message.sent});
}

MPI_Status* Transfer::receive(CommId comm, MPI_Status* status) {
  if (!call_.recorded()) return status;
  receiving_on_ = comm;
  status_ = status == MPI_STATUS_IGNORE ? &own_status_ : status;
  return status_;
}

MPI_Status* Transfer::receive(MPI_Comm comm, MPI_Status* status) {
  return call_.recorded() ? receive(communicators::find(comm).id, status) : status;
}

int Transfer::finish(int result) {
  if (!has_outcome(result)) {
    if (sending_) call_.retract();
  } else if (receiving_on_.defined() && status_->MPI_SOURCE != MPI_PROC_NULL) {
    const auto source = static_cast<std::uint32_t>(status_->MPI_SOURCE);
    const auto tag = static_cast<std::uint32_t>(status_->MPI_TAG);
    call_.write_at_end(event::MpiRecv{source, receiving_on_, tag, bytes_of(*status_)});
  }
  return result;
}

void start_send(Call& call, const Envelope& envelope, const MPI_Request* request) {
  start_message(call, Pending::Kind::send, envelope, request);
}

void start_receive(Call& call, const Envelope& envelope, const MPI_Request* request) {
  start_message(call, Pending::Kind::receive, envelope, request);
}

/// OTF2 has one request for each message, so the send is written as one that needs none.
void start_exchange(Call& call, const Envelope& out, const Envelope& in, const MPI_Request* request) {
  if (!call.recorded()) return;
  if (const Pending sent = pending_message(Pending::Kind::send, out); sent.comm.defined())
    call.announce(event::MpiSend{sent.peer, sent.comm, sent.tag, sent.sent});
  if (in.peer != MPI_ANY_SOURCE && in.tag != MPI_ANY_TAG) start_message(call, Pending::Kind::exchange, in, request);
}

void prepare_message(Pending::Kind kind, const Envelope& envelope, const MPI_Request* request) {
  const Pending pending = pending_message(kind, envelope);
  if (pending.comm.defined()) requests::prepare_persistent(request, pending);
}

}  // namespace otfmill::record
