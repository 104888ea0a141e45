#include "match/requests.hpp"

namespace otfmill::match {
namespace {

/// Collectives that MPI has no records for are told apart by these in place of an operation.
enum Series : std::uint16_t { of_init = 256, of_finalize, of_window, of_file };

Operation& describe(Operation& operation, const Record& record, const Call& call) {
  operation.event = record.event;
  operation.call_event = record.call_event;
  operation.time = record.time();
  operation.bytes = record.bytes;
  operation.bytes_received = record.bytes_received;
  operation.communicator = record.context;
  operation.tag = record.tag;
  operation.peer = record.peer;
  operation.flags |= record.flags & Record::neighbourhood;
  operation.completing = call;
  return operation;
}

}  // namespace

RequestJoiner::RequestJoiner(const scan::Scanner& scanner, const Roles& roles, std::uint32_t process,
                             OperationSpools& out)
    : archive_(scanner.archive()),
      roles_(roles),
      process_(process),
      sends_(out.sends),
      receives_(out.receives),
      parts_(out.parts),
      deferred_parts_(scanner.scratch()) {}

void RequestJoiner::add(const Record& record, const Call& call) {
  using enum EventKind;
  const auto emit_whole = [&](Kind kind) {
    Operation operation;
    emit(kind, describe(begin(operation, record, call), record, call));
  };
  const auto post_own = [&](Kind kind) -> Operation& {
    return begin(post(kind, record.id, call.location), record, call);
  };
  switch (record.kind()) {
    case mpi_send: return emit_whole(Kind::send);
    case mpi_recv: return emit_whole(Kind::receive);
    case mpi_collective_end: return emit_whole(Kind::collective);
    case mpi_isend: describe(post_own(Kind::send), record, call).completing.region = no_index; return;
    case mpi_irecv_request: post_own(Kind::receive); return;
    case non_blocking_collective_request:
      defers_parts_ = true;
      post_own(Kind::collective);
      return;
    case mpi_irecv: return complete(Kind::receive, record, call);
    case non_blocking_collective_complete: return complete(Kind::collective, record, call);
    case mpi_isend_complete: return complete(Kind::send, record, call);
    case mpi_request_cancelled: take(record.id, record.location, std::nullopt); return;
    case mpi_probe: return add_probe(record, call);
    case mpi_mrecv:
    case mpi_imrecv_request:
    case mpi_imrecv: return add_matched_receive(record, call);
    default: return add_meeting(record, call);
  }
}

// Each operation leaves room before it for the probe that found its message.
Operation& RequestJoiner::begin(Operation& operation, const Record& record, const Call& call) {
  const bool probed = (record.flags & Record::matched_probe) != 0;
  operation.sequence = sequence_ += 2;
  operation.flags = (record.flags & Record::posted_earlier) | (probed ? std::uint32_t{Operation::probe} : 0U);
  operation.posting = call;
  return operation;
}

/// Returns the new request's operation, to be filled in.
Operation& RequestJoiner::post(Kind kind, std::uint64_t id, std::uint32_t location) {
  std::uint32_t& first = open_.find_or_add(id, no_index);
  // A tracer that writes no completions uses an id again while it seems open.
  for (std::uint32_t place = first; place != no_index; place = requests_[place].next) {
    Request& old = requests_[place];
    if (old.operation.posting.location != location || (old.kind == Kind::message) != (kind == Kind::message)) continue;
    abandon(old);
    old.kind = kind;
    return old.operation;
  }
  if (free_places_.empty()) {
    free_places_.push_back(static_cast<std::uint32_t>(requests_.size()));
    requests_.emplace_back();
  }
  Request& request = requests_[free_places_.back()];
  request.kind = kind;
  request.next = std::exchange(first, free_places_.back());
  free_places_.pop_back();
  return request.operation;
}

/// Any thread may complete a request, but threads may also number theirs alike: one's own comes first. The result is
/// valid until the next `post`.
RequestJoiner::Request* RequestJoiner::take(std::uint64_t id, std::uint32_t location, std::optional<Kind> kind) {
  const auto rank = [&](std::uint32_t place) {
    const Operation& operation = requests_[place].operation;
    return std::pair(operation.posting.location == location, operation.sequence);
  };
  std::uint32_t* const first = open_.find(id);
  std::uint32_t* best = nullptr;
  for (std::uint32_t* link = first; link != nullptr && *link != no_index; link = &requests_[*link].next) {
    if (kind ? requests_[*link].kind != kind : requests_[*link].kind == Kind::message) continue;
    if (best == nullptr || rank(*link) > rank(*best)) best = link;
  }
  if (best == nullptr) return nullptr;
  Request& request = requests_[free_places_.emplace_back(*best)];
  *best = request.next;
  if (*first == no_index) open_.erase(id);
  return &request;
}

void RequestJoiner::abandon(const Request& request) {
  if (request.kind == Kind::send) return emit(Kind::send, request.operation);
  ++uncompleted_;
}

/// One whose posting was not recorded counts as posted now.
void RequestJoiner::complete(Kind kind, const Record& record, const Call& call) {
  Request* const request = take(record.id, record.location, kind);
  if (kind == Kind::send) {
    if (request == nullptr) return;
    request->operation.completing = call;
    return emit(kind, request->operation);
  }
  std::optional<Operation> unposted;
  Operation& operation =
      describe(request != nullptr ? request->operation : begin(unposted.emplace(), record, call), record, call);
  if ((operation.flags & Operation::probe) != 0) {
    Operation probe = operation;
    probe.completing = probe.posting;
    --probe.sequence;
    emit(kind, probe);
    operation.flags &= ~Operation::probe;
  }
  emit(kind, operation);
}

void RequestJoiner::add_probe(const Record& record, const Call& call) {
  Operation receive;
  Operation probe = describe(begin(receive, record, call), record, call);
  probe.flags |= Operation::probe;
  --probe.sequence;
  emit(Kind::receive, probe);
  if (record.id != UINT64_MAX) post(Kind::message, record.id, call.location) = receive;
}

/// A matched probe has fixed the order and named the peer.
void RequestJoiner::add_matched_receive(const Record& record, const Call& call) {
  const bool is_completion = record.kind() == EventKind::mpi_imrecv;
  const Request* const request = is_completion ? take(record.id, record.location, Kind::receive)
                                               : take(record.bytes_received, record.location, Kind::message);
  if (request == nullptr) return;
  Operation receive = request->operation;
  if (!is_completion) receive.posting = call;
  if (record.kind() == EventKind::mpi_imrecv_request) {
    post(Kind::receive, record.id, call.location) = receive;
    return;
  }
  Record whole = record;
  std::tie(whole.context, whole.tag, whole.peer) = std::tie(receive.communicator, receive.tag, receive.peer);
  emit(Kind::receive, describe(receive, whole, call));
}

void RequestJoiner::add_meeting(const Record& record, const Call& call) {
  const Role role = roles_[record.region];
  Operation part{.communicator = record.context,
                 .flags = Operation::management | Operation::unlisted,
                 .posting = call,
                 .completing = call};
  if (record.kind() == EventKind::enter && (role == Role::mpi_init || role == Role::mpi_finalize)) {
    part.tag = role == Role::mpi_init ? of_init : of_finalize;
  } else if (record.kind() == EventKind::rma_collective_end && is_mpi(role)) {
    part.tag = of_window;
  } else if (record.kind() == EventKind::io_operation_begin && is_mpi(role)) {
    part.tag = of_file;
  } else {
    return;
  }
  number_part(part);
}

void RequestJoiner::emit(Kind kind, const Operation& operation) {
  if (kind == Kind::collective) return defers_parts_ ? deferred_parts_.push(operation) : number_part(operation);
  const std::uint32_t peer = operation.peer != no_index ? archive_.locations()[operation.peer].process : no_index;
  kind == Kind::send ? sends_.add({process_, peer}, operation) : receives_.add({peer, process_}, operation);
}

// All ranks of a communicator start its collectives in the same order. Counting each kind of operation by itself keeps
// a record that one rank lacks from upsetting all the others.
void RequestJoiner::number_part(Operation part) {
  constexpr std::uint64_t collectives_per_key = 4096;
  part.sequence = next_in_series_[{part.communicator, part.tag}]++;
  if ((part.flags & Operation::unlisted) == 0) {
    if (archive_.communicators().participants({part.communicator}) <= 1) part.flags |= Operation::alone;
    if (is_management(part.operation())) part.flags |= Operation::management;
  } else if (part.tag >= of_window) {
    const CommId communicator =
        part.tag == of_file ? CommId{part.communicator} : archive_.communicators().communicator_of({part.communicator});
    if (archive_.communicators().participants(communicator) <= 1) return;
  }
  parts_.add({part.communicator,
              static_cast<std::uint32_t>(part.sequence / collectives_per_key << OperationSpools::kind_bits | part.tag)},
             part);
}

std::uint64_t RequestJoiner::finish() {
  open_.each_value([&](std::uint32_t place) {
    for (; place != no_index; place = requests_[place].next) abandon(requests_[place]);
  });
  std::move(deferred_parts_).each([&](const Operation& part) { number_part(part); });
  sends_.flush();
  receives_.flush();
  parts_.flush();
  return uncompleted_;
}

}  // namespace otfmill::match
