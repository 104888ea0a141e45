#include "record/mpi/messages.hpp"

#include <array>

#include "record/mpi/communicators.hpp"
#include "record/mpi/paused_receives.hpp"

namespace otfmill::record {
namespace {

using ProbeSender = Attribute<attribute_id(format::mpi::attribute::probe_sender)>;
using ProbeCommunicator = Attribute<attribute_id(format::mpi::attribute::probe_communicator)>;

/// MPICH leaves an earlier request's values in the status of an MPI_Isendrecv. The program may run with another
/// version than the recorder was built with, so this tries it out.
bool exchange_fills_status() {
  MPI_Status status{};
  constexpr int tag = 27183;
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  const InsideMpi inside;
  const char out = 0;
  std::array<char, 2> in{};
  MPI_Comm alone = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &alone);
  PMPI_Isendrecv(&out, 1, MPI_CHAR, 0, tag, in.data(), in.size(), MPI_CHAR, 0, tag, alone, &request);
  PMPI_Wait(&request, &status);
  PMPI_Comm_free(&alone);
#endif
  return status.MPI_TAG == tag && bytes_of(status) == 1;
}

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

/// Flattened, so that the `Pending` is not copied from function to function.
[[gnu::flatten]] void start_message(Call& call, Pending::Kind kind, const Envelope& envelope,
                                    const MPI_Request* request) {
  if (!call.recorded() && (kind == Pending::Kind::send || !call.paused())) return;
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

MPI_Status* Transfer::receive(const Pending& matched, MPI_Status* status) {
  if (matched.id != 0) {
    matched_ = &matched;
  } else if (call_.recorded()) {
    receiving_on_ = matched.comm;
  }
  return status_ = status == MPI_STATUS_IGNORE ? &own_status_ : status;
}

MPI_Status* Transfer::receive(MPI_Comm comm, MPI_Status* status) {
  if (!call_.recorded()) return status;
  receiving_on_ = communicators::find(comm).id;
  return status_ = status == MPI_STATUS_IGNORE ? &own_status_ : status;
}

int Transfer::finish(int result) {
  if (!has_outcome(result)) {
    if (sending_) call_.retract();
  } else if (matched_ != nullptr) {
    requests::write_completion(call_, *matched_, *status_);
  } else if (receiving_on_.defined() && status_->MPI_SOURCE != MPI_PROC_NULL) {
    paused_receives::catch_up(call_.thread().events, call_.start());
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
  if (!call.recorded() && !call.paused()) return;
  if (const Pending sent = pending_message(Pending::Kind::send, out); call.recorded() && sent.comm.defined())
    call.write_at_start(event::MpiSend{sent.peer, sent.comm, sent.tag, sent.sent});
  static const bool has_status = exchange_fills_status();
  if (has_status) {
    start_receive(call, in, request);
  } else if (in.peer != MPI_ANY_SOURCE && in.tag != MPI_ANY_TAG) {
    start_message(call, Pending::Kind::exchange, in, request);
  }
}

void start_matched_receive(Call& call, const Pending& matched, const MPI_Request* request) {
  if (matched.id != 0) {
    requests::await(call, request, matched);
  } else if (call.recorded() && matched.comm.defined()) {
    requests::start(call, request, matched);
  }
}

void prepare_message(Pending::Kind kind, const Envelope& envelope, const MPI_Request* request) {
  Pending pending = pending_message(kind, envelope);
  if (pending.comm.defined() && envelope.partitioned) {
    pending.comm = communicators::next_partitioned_message(envelope.comm, kind == Pending::Kind::send, envelope.peer,
                                                           envelope.tag);
  }
  if (pending.comm.defined()) requests::prepare_persistent(request, pending);
}

void write_probe(Call& call, MPI_Comm comm, const MPI_Status& status) {
  const CommId id = communicators::find(comm).id;
  if (status.MPI_SOURCE == MPI_PROC_NULL || !id.defined()) return;
  const event::ParameterUnsignedInt probe{parameter_id(format::mpi::probe_parameter),
                                          static_cast<std::uint32_t>(status.MPI_TAG)};
  call.write_at_end(probe, ProbeSender{static_cast<std::uint32_t>(status.MPI_SOURCE)}, ProbeCommunicator{id.value});
}

}  // namespace otfmill::record
