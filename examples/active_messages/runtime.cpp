#include "runtime.hpp"

#include <array>

#include "otfmill/record.hpp"

namespace {

constexpr std::size_t buffer_bytes = 2048;

}  // namespace

Runtime::Runtime() {
  const otfmill::InternalScope internal;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
  MPI_Comm_set_name(comm_, "active messages");
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
  while (columns_ * columns_ < size_) ++columns_;
  buffers_.resize(size_);
}

Runtime::~Runtime() {
  const otfmill::InternalScope internal;
  MPI_Comm_free(&comm_);
}

int Runtime::next_hop(int destination) const {
  const int corner = rank_ - rank_ % columns_ + destination % columns_;
  return corner == rank_ || corner >= size_ ? destination : corner;
}

std::uint64_t Runtime::pending_bytes() const {
  std::uint64_t bytes = 0;
  for (const Buffer& buffer : buffers_) bytes += buffer.bytes.size();
  return bytes;
}

void Runtime::issue(int destination, std::uint32_t handler, Bytes payload) {
  const otfmill::InternalScope internal;
  const otfmill_message id = otfmill_message_issue(destination, payload.size(), handlers_[handler].region);
  ++counts_.sent;
  enqueue({id, destination, handler, payload.size()}, payload);
}

void Runtime::enqueue(const Header& header, Bytes payload) {
  const int next = next_hop(header.destination);
  Buffer& buffer = buffers_[next];
  const std::size_t start = buffer.bytes.size();
  buffer.bytes.resize(start + sizeof header + payload.size());
  std::memcpy(&buffer.bytes[start], &header, sizeof header);
  std::memcpy(&buffer.bytes[start + sizeof header], payload.data(), payload.size());
  ++buffer.messages;
  if (buffer.bytes.size() >= buffer_bytes) flush(next);
}

void Runtime::flush(int next) {
  Buffer& buffer = buffers_[next];
  if (buffer.messages == 0) return;
  otfmill_buffer_flush(next, buffer.bytes.size(), buffer.messages);
  ++counts_.flushes;
  Sending& sending = sending_.emplace_back();
  sending.bytes.swap(buffer.bytes);
  buffer.messages = 0;
  MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, next, 0, comm_, &sending.request);
}

/// Takes one buffer, if one has come.
bool Runtime::receive() {
  int found = 0;
  int size = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(MPI_ANY_SOURCE, 0, comm_, &found, &message, &status);
  if (found == 0) return false;
  MPI_Get_count(&status, MPI_BYTE, &size);
  std::vector<std::byte> bytes(size);
  MPI_Mrecv(bytes.data(), size, MPI_BYTE, &message, MPI_STATUS_IGNORE);

  for (Bytes rest = bytes; !rest.empty();) {
    Header header{};
    std::memcpy(&header, rest.data(), sizeof header);
    deliver(header, rest.subspan(sizeof header, header.bytes));
    rest = rest.subspan(sizeof header + header.bytes);
  }
  return true;
}

void Runtime::deliver(const Header& header, Bytes payload) {
  if (header.destination != rank_) {
    otfmill_message_forward(header.id, next_hop(header.destination));
    ++counts_.forwarded;
    enqueue(header, payload);
    return;
  }
  const Registered& handler = handlers_[header.handler];
  const otfmill::InternalScope application(false);
  const otfmill::HandlerScope run(header.id, handler.region);
  handler.run(payload);
  ++counts_.handled;
}

void Runtime::work_until_idle() {
  while (receive()) {
  }
  for (int next = 0; next < size_; ++next) flush(next);
  sending_.remove_if([](Sending& sending) {
    int done = 0;
    MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

/// No rank works during the sum, so when as many messages were handled as sent, none is under way.
void Runtime::barrier() {
  const otfmill::InternalScope internal;
  otfmill_barrier_begin(counts_.sent, counts_.handled, pending_bytes());
  std::array<std::uint64_t, 2> totals{};
  do {
    work_until_idle();
    totals = {counts_.sent, counts_.handled};
    MPI_Allreduce(MPI_IN_PLACE, totals.data(), 2, MPI_UINT64_T, MPI_SUM, comm_);
  } while (totals[0] != totals[1]);
  for (Sending& sending : sending_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
  sending_.clear();
  otfmill_barrier_end(counts_.sent, counts_.handled, pending_bytes());
}
