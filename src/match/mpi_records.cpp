#include "match/mpi_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "match/whole_trace.hpp"
#include "otfmill/error.hpp"

namespace otfmill::match {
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

/// What a worker finds in one piece by itself. Calls are given by their index in its own `calls`.
struct MpiPiece {
  struct OuterCall {
    std::uint64_t event;
    std::uint32_t call;  ///< `no_index` if it is no MPI call.
  };

  std::vector<MpiRecord> records;
  std::vector<MpiCall> calls;
  std::vector<std::uint32_t> initializations;
  std::vector<std::uint32_t> finalizations;
  /// The calls that began in an earlier piece and end here, and the records whose calls end in a later one.
  std::vector<OuterCall> outer_calls;
  std::vector<std::uint32_t> awaiting_call;
};

struct MpiScan {
  const trace::Archive& archive;
  std::vector<std::optional<trace::Window>>& spans;
  std::vector<MpiRole> roles = mpi_roles(archive.regions());
  /// By location.
  std::vector<std::vector<std::unique_ptr<MpiPiece>>> pieces{archive.locations().size()};
};

/// Adds a call of no length, for a record that stands in no MPI call.
std::uint32_t add_moment(const MpiRecord& record, std::vector<MpiCall>& calls) {
  calls.push_back({record.time_ns, record.time_ns, record.location});
  return static_cast<std::uint32_t>(calls.size() - 1);
}

class MpiWorker final : public scan::ScanWorker {
 public:
  explicit MpiWorker(MpiScan& scan) : scan_(scan) {}

  void in_order(const scan::Piece& piece) override {
    kept_ = scan_.pieces[piece.location->index].emplace_back(std::make_unique<MpiPiece>()).get();
    if (piece.size() == 0) return;
    std::optional<trace::Window>& span = scan_.spans[piece.location->index];
    if (!span) span = {piece.times[0], piece.times[0]};
    span->to = std::max(span->to, piece.times.back());
  }

  void process(const scan::Piece& piece) override {
    piece_ = &piece;
    for (const scan::OtherEvent& other : piece.others) add_if_mpi(other);
    find_calls();
    // Copies have no spare room, and leave this worker its warm memory.
    *kept_ = found_;
    found_.records.clear();
    found_.calls.clear();
    found_ = {.records = std::move(found_.records), .calls = std::move(found_.calls)};
  }

  std::array<std::size_t, 256> records_by_kind{};

 private:
  void add_if_mpi(const scan::OtherEvent& other) {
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
  void add(const scan::OtherEvent& other) {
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
    found_.records.push_back(record);
    ++records_by_kind[static_cast<std::size_t>(other.kind)];
  }

  void set_peer(CommId communicator, std::uint32_t rank, MpiRecord& record) const {
    const trace::Location* peer = scan_.archive.communicators().peer(communicator, *piece_->location, rank);
    record.communicator = communicator;
    record.peer = peer != nullptr ? peer->index : no_index;
  }

  // Calls come in the order of their Leaves, so the first that encloses a record is the innermost.
  void find_calls() {
    const scan::Calls& calls = piece_->calls;
    std::vector<MpiRecord>& records = found_.records;
    std::vector<std::uint32_t>& awaiting = found_.awaiting_call;
    std::uint32_t next = 0;
    for (std::size_t row = 0; row < calls.size(); ++row) {
      const std::uint64_t leave = piece_->first_event + calls.leave[row];
      while (next < records.size() && records[next].event < leave) awaiting.push_back(next++);
      const auto encloses_one = [&] { return !awaiting.empty() && records[awaiting.back()].event > calls.event[row]; };
      const MpiRole role = calls.region[row] < scan_.roles.size() ? scan_.roles[calls.region[row]] : MpiRole::none;
      const bool outer = calls.event[row] < piece_->first_event;
      if (!encloses_one() && !outer && role < MpiRole::initialization) continue;
      const std::uint32_t call = role == MpiRole::none ? no_index : add_call(row, role);
      if (outer) found_.outer_calls.push_back({calls.event[row], call});
      for (; encloses_one(); awaiting.pop_back()) {
        MpiRecord& record = records[awaiting.back()];
        record.call = call != no_index ? call : add_moment(record, found_.calls);
      }
    }
    while (next < records.size()) awaiting.push_back(next++);
  }

  std::uint32_t add_call(std::size_t row, MpiRole role) {
    const scan::Calls& calls = piece_->calls;
    const auto call = static_cast<std::uint32_t>(found_.calls.size());
    found_.calls.push_back({calls.start[row], calls.end[row], piece_->location->index, calls.region[row]});
    if (role == MpiRole::initialization) found_.initializations.push_back(call);
    if (role == MpiRole::finalization) found_.finalizations.push_back(call);
    return call;
  }

  MpiScan& scan_;
  const scan::Piece* piece_ = nullptr;
  MpiPiece found_;
  MpiPiece* kept_ = nullptr;
};

void reserve_for(const MpiScan& scan, const std::deque<MpiWorker>& workers, MpiTraffic& traffic) {
  std::size_t records = 0;
  std::size_t calls = 0;
  for (const auto& pieces : scan.pieces) {
    for (const auto& piece : pieces) {
      records += piece->records.size();
      calls += piece->calls.size() + piece->awaiting_call.size();
    }
  }
  if (std::max(records, calls) >= no_index)
    throw LimitError(fmt::format("{}: more MPI records than the limit of {}", scan.archive.path(), no_index - 1));
  const auto count = [&](auto... kinds) {
    std::size_t sum = 0;
    for (const MpiWorker& worker : workers) sum += (worker.records_by_kind[static_cast<std::size_t>(kinds)] + ...);
    return sum;
  };
  traffic.calls.reserve(calls);
  traffic.sends.reserve(count(EventKind::mpi_send, EventKind::mpi_isend));
  traffic.receives.reserve(count(EventKind::mpi_recv, EventKind::mpi_irecv_request));
  traffic.collective_parts.reserve(count(EventKind::mpi_collective_end, EventKind::non_blocking_collective_request));
}

/// Moves one location's calls to `traffic`, and finds those of the records that an earlier piece left without one.
MpiRecords join_pieces(std::vector<std::unique_ptr<MpiPiece>>& pieces, MpiTraffic& traffic) {
  MpiRecords blocks(pieces.size());
  std::vector<std::pair<MpiBlock*, std::uint32_t>> awaiting;
  const auto settle_those_after = [&](std::uint64_t event, std::uint32_t call) {
    for (; !awaiting.empty(); awaiting.pop_back()) {
      const auto [block, index] = awaiting.back();
      MpiRecord& record = block->records[index];
      if (record.event <= event) return;
      record.call = (call != no_index ? call : add_moment(record, traffic.calls)) - block->first_call;
    }
  };
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const std::unique_ptr<MpiPiece> piece = std::move(pieces[index]);
    const auto first = static_cast<std::uint32_t>(traffic.calls.size());
    blocks[index] = {std::move(piece->records), first};
    traffic.calls.insert(traffic.calls.end(), piece->calls.begin(), piece->calls.end());
    for (const std::uint32_t call : piece->initializations) traffic.initializations.push_back(first + call);
    for (const std::uint32_t call : piece->finalizations) traffic.finalizations.push_back(first + call);
    for (const auto [event, call] : piece->outer_calls)
      settle_those_after(event, call == no_index ? call : first + call);
    for (const std::uint32_t record : piece->awaiting_call) awaiting.emplace_back(&blocks[index], record);
  }
  settle_those_after(0, no_index);
  return blocks;
}

}  // namespace

std::string mpi_function_name(std::string_view region_name) {
  std::string name = base::lower_case(region_name.substr(0, region_name.find_first_of("( ")));
  while (name.ends_with('_')) name.pop_back();
  return name;
}

std::vector<MpiRecords> scan_mpi_records(const trace::Archive& archive, const ReadOptions& options,
                                         MpiTraffic& traffic) {
  traffic.spans.resize(archive.locations().size());
  MpiScan scan{archive, traffic.spans};
  std::deque<MpiWorker> workers;
  traffic.report = scan::scan_with(workers, plan_whole_trace(archive, options), {.progress = options.progress}, scan);
  reserve_for(scan, workers, traffic);
  std::vector<MpiRecords> by_location;
  by_location.reserve(scan.pieces.size());
  for (auto& pieces : scan.pieces) by_location.push_back(join_pieces(pieces, traffic));
  return by_location;
}

}  // namespace otfmill::match
