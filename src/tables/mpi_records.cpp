#include "tables/mpi_records.hpp"

#include <algorithm>

#include "tables/whole_trace.hpp"
#include "trace/text.hpp"

namespace otfmill::tables {
namespace {

enum class MpiRole : std::uint8_t { none, communication, initialization, finalization };

/// Names count as well as paradigms, since some tracers give their MPI regions none.
std::vector<MpiRole> mpi_roles(const trace::Regions& regions) {
  std::vector<MpiRole> roles(regions.defined().size(), MpiRole::none);
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const std::string name = mpi_function_name(regions.name(index));
    if (name == "mpi_init" || name == "mpi_init_thread")
      roles[index] = MpiRole::initialization;
    else if (name == "mpi_finalize")
      roles[index] = MpiRole::finalization;
    else if (regions[index].paradigm == Paradigm::mpi || name.starts_with("mpi_"))
      roles[index] = MpiRole::communication;
  }
  return roles;
}

struct MpiScan {
  const trace::Archive& archive;
  std::vector<MpiRecords>& by_location;
  std::vector<MpiRole> roles = mpi_roles(archive.regions());
  /// By location: the records whose calls have not ended yet, in order.
  std::vector<std::vector<std::size_t>> awaiting_call{by_location.size()};
};

class MpiWorker final : public trace::ScanWorker {
 public:
  explicit MpiWorker(MpiScan& scan) : scan_(scan) {}

  void in_order(const trace::Piece& piece) override {
    piece_ = &piece;
    found_ = &scan_.by_location[piece.location->index];
    if (piece.size() > 0) {
      const trace::Window before = found_->span.value_or(trace::Window{piece.times[0], piece.times[0]});
      found_->span = trace::Window{before.from, std::max(before.to, piece.times.back())};
    }
    const std::size_t first_new = found_->records.size();
    for (const trace::OtherEvent& other : piece.others) add_if_mpi(other);
    find_calls(first_new);
  }

 private:
  void add_if_mpi(const trace::OtherEvent& other) {
    switch (other.kind) {
      case EventKind::mpi_send: return add<event::MpiSend>(other);
      case EventKind::mpi_isend: return add<event::MpiIsend>(other);
      case EventKind::mpi_isend_complete: return add<event::MpiIsendComplete>(other);
      case EventKind::mpi_recv: return add<event::MpiRecv>(other);
      case EventKind::mpi_irecv_request: return add<event::MpiIrecvRequest>(other);
      case EventKind::mpi_irecv: return add<event::MpiIrecv>(other);
      case EventKind::mpi_request_cancelled: return add<event::MpiRequestCancelled>(other);
      case EventKind::mpi_collective_end: return add<event::MpiCollectiveEnd>(other);
      case EventKind::non_blocking_collective_request: return add<event::NonBlockingCollectiveRequest>(other);
      case EventKind::non_blocking_collective_complete: return add<event::NonBlockingCollectiveComplete>(other);
      default: return;
    }
  }

  template <class Typed>
  void add(const trace::OtherEvent& other) {
    const auto typed = piece_->as<Typed>(other);
    MpiRecord record{.event = piece_->first_event + other.event,
                     .time_ns = piece_->times[other.event],
                     .location = piece_->location->index,
                     .kind = other.kind};
    if constexpr (requires { typed.request_id; }) record.request = typed.request_id;
    if constexpr (requires { typed.receiver; }) set_peer(typed.communicator, typed.receiver, record);
    if constexpr (requires { typed.sender; }) set_peer(typed.communicator, typed.sender, record);
    if constexpr (requires { typed.msg_tag; }) {
      record.tag = typed.msg_tag;
      record.bytes = typed.msg_length;
    }
    if constexpr (requires { typed.root; }) {
      set_peer(typed.communicator, typed.root, record);
      record.operation = typed.collective_op;
      record.bytes = typed.size_sent;
      record.bytes_received = typed.size_received;
    }
    found_->records.push_back(record);
  }

  void set_peer(CommId communicator, std::uint32_t rank, MpiRecord& record) const {
    const trace::Location* peer = scan_.archive.communicators().peer(communicator, *piece_->location, rank);
    record.communicator = communicator;
    record.peer = peer != nullptr ? peer->index : no_index;
  }

  // Calls come in the order of their Leaves, so the first that encloses a record is the innermost.
  void find_calls(std::size_t next) {
    const trace::Calls& calls = piece_->calls;
    std::vector<MpiRecord>& records = found_->records;
    std::vector<std::size_t>& awaiting = scan_.awaiting_call[piece_->location->index];
    for (std::size_t row = 0; row < calls.size(); ++row) {
      const std::uint64_t leave = piece_->first_event + calls.leave[row];
      while (next < records.size() && records[next].event < leave) awaiting.push_back(next++);
      const auto encloses_one = [&] { return !awaiting.empty() && records[awaiting.back()].event > calls.event[row]; };
      const MpiRole role = calls.region[row] < scan_.roles.size() ? scan_.roles[calls.region[row]] : MpiRole::none;
      if (!encloses_one() && role < MpiRole::initialization) continue;
      const std::uint32_t call = role == MpiRole::none ? no_index : add_call(row, role);
      for (; encloses_one(); awaiting.pop_back()) records[awaiting.back()].call = call;
    }
    while (next < records.size()) awaiting.push_back(next++);
  }

  std::uint32_t add_call(std::size_t row, MpiRole role) {
    const trace::Calls& calls = piece_->calls;
    const auto call = static_cast<std::uint32_t>(found_->calls.size());
    found_->calls.push_back({calls.start[row], calls.end[row], piece_->location->index, calls.region[row]});
    if (role == MpiRole::initialization) found_->initializations.push_back(call);
    if (role == MpiRole::finalization) found_->finalizations.push_back(call);
    return call;
  }

  MpiScan& scan_;
  const trace::Piece* piece_ = nullptr;
  MpiRecords* found_ = nullptr;
};

}  // namespace

std::string mpi_function_name(std::string_view region_name) {
  std::string name = trace::lower_case(region_name.substr(0, region_name.find_first_of("( ")));
  while (name.ends_with('_')) name.pop_back();
  return name;
}

trace::ScanReport scan_mpi_records(const trace::Archive& archive, const ReadOptions& options,
                                   std::vector<MpiRecords>& by_location) {
  by_location.assign(archive.locations().size(), {});
  MpiScan scan{archive, by_location};
  std::deque<MpiWorker> workers;
  trace::ScanReport report =
      trace::scan_with(workers, plan_whole_trace(archive, options), {.progress = options.progress}, scan);
  for (MpiRecords& found : by_location) {
    for (MpiRecord& record : found.records) {
      if (record.call != no_index) continue;
      record.call = static_cast<std::uint32_t>(found.calls.size());
      found.calls.push_back({record.time_ns, record.time_ns, record.location});
    }
  }
  return report;
}

}  // namespace otfmill::tables
