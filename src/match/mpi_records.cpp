// The first step of matching: each location's MPI records, and the calls that they stand in.
#include <algorithm>

#include "base/text.hpp"
#include "match/mpi_traffic.hpp"

namespace otfmill::match {
namespace {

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

template <class Typed>
MpiRecord record_of(const trace::Archive& archive, const scan::Piece& piece, const scan::OtherEvent& other) {
  const auto typed = piece.others.as<Typed>(other);
  MpiRecord record{.event = piece.first_event + other.event,
                   .time_ns = piece.times[other.event],
                   .location = piece.location->index,
                   .kind = other.kind};
  [[maybe_unused]] const auto set_peer = [&](CommId communicator, std::uint32_t rank) {
    const trace::Location* peer = archive.communicators().peer(communicator, *piece.location, rank);
    record.communicator = communicator;
    record.peer = peer != nullptr ? peer->index : no_index;
  };
  if constexpr (requires { typed.request_id; }) record.request = typed.request_id;
  if constexpr (requires { typed.receiver; }) set_peer(typed.communicator, typed.receiver);
  if constexpr (requires { typed.sender; }) set_peer(typed.communicator, typed.sender);
  if constexpr (requires { typed.msg_tag; }) {
    record.tag = typed.msg_tag;
    record.bytes = typed.msg_length;
  }
  if constexpr (requires { typed.root; }) {
    set_peer(typed.communicator, typed.root);
    record.operation = typed.collective_op;
    record.bytes = typed.size_sent;
    record.bytes_received = typed.size_received;
  }
  return record;
}

template <class... Typed>
struct RecordKinds {
  static scan::EventKinds kinds() { return {EventKind{Typed::otf2_code}...}; }

  static void add(const trace::Archive& archive, const scan::Piece& piece, const scan::OtherEvent& other, MpiLog& log) {
    ((other.kind == EventKind{Typed::otf2_code} ? log.records.push_back(record_of<Typed>(archive, piece, other))
                                                : void()),
     ...);
  }
};

using MpiKinds =
    RecordKinds<event::MpiSend, event::MpiIsend, event::MpiIsendComplete, event::MpiRecv, event::MpiIrecvRequest,
                event::MpiIrecv, event::MpiRequestCancelled, event::MpiCollectiveEnd,
                event::NonBlockingCollectiveRequest, event::NonBlockingCollectiveComplete>;

}  // namespace

std::string mpi_function_name(std::string_view region_name) {
  std::string name = base::lower_case(region_name.substr(0, region_name.find_first_of("( ")));
  while (name.ends_with('_')) name.pop_back();
  return name;
}

MpiMatcher::MpiMatcher(const scan::Scanner& scanner)
    : PerLocation(scanner.archive(),
                  {{.events = MpiKinds::kinds(), .calls = scan::CallDetail::rows}, all_threads(scanner)}),
      archive_(scanner.archive()),
      roles_(mpi_roles(archive_.regions())) {}

void MpiMatcher::in_order(const scan::Piece& piece) {
  MpiLog& log = state_of(piece);
  if (piece.size() > 0) trace::widen(log.span, {piece.times[0], std::max(piece.times[0], piece.times.back())});
  const std::size_t first = log.records.size();
  for (const scan::OtherEvent& other : piece.others.in_order) MpiKinds::add(archive_, piece, other, log);

  const scan::Calls& calls = piece.calls;
  const auto role_of = [&](std::size_t row) {
    return calls.region[row] < roles_.size() ? roles_[calls.region[row]] : MpiRole::none;
  };
  const auto add_call = [&](std::size_t row) {
    log.calls.push_back({calls.start[row], calls.end[row], piece.location->index, calls.region[row], calls.event[row]});
  };
  std::vector<std::uint32_t> row_by_enter(log.records.size() > first ? piece.size() : 0, no_index);
  std::size_t added_row = SIZE_MAX;
  const auto place = [&](MpiRecord& record, std::uint64_t enter, std::size_t row) {
    if (row == no_index || role_of(row) == MpiRole::none) {
      log.calls.push_back({record.time_ns, record.time_ns, record.location, no_index, enter});
      added_row = SIZE_MAX;
    } else if (std::exchange(added_row, row) != row) {
      add_call(row);
    }
    record.call = static_cast<std::uint32_t>(log.calls.size() - 1);
  };
  for (std::size_t row = 0; row < calls.size(); ++row) {
    if (calls.event[row] >= piece.first_event) {
      if (!row_by_enter.empty()) row_by_enter[calls.event[row] - piece.first_event] = static_cast<std::uint32_t>(row);
    } else {
      for (std::size_t index = first; index < log.records.size(); ++index) {
        if (piece.call_of(static_cast<std::uint32_t>(log.records[index].event - piece.first_event)) == calls.event[row])
          log.awaiting_call[calls.event[row]].push_back(static_cast<std::uint32_t>(index));
      }
      if (const auto awaiting = log.awaiting_call.extract(calls.event[row])) {
        for (const std::uint32_t index : awaiting.mapped()) place(log.records[index], calls.event[row], row);
      }
    }
    if (role_of(row) >= MpiRole::initialization && std::exchange(added_row, row) != row) add_call(row);
  }
  for (std::size_t index = first; index < log.records.size(); ++index) {
    MpiRecord& record = log.records[index];
    if (record.call != no_index) continue;
    const std::uint64_t enter = piece.call_of(static_cast<std::uint32_t>(record.event - piece.first_event));
    const std::uint32_t row = enter >= piece.first_event ? row_by_enter[enter - piece.first_event] : no_index;
    if (enter != 0 && row == no_index)
      log.awaiting_call[enter].push_back(static_cast<std::uint32_t>(index));
    else
      place(record, enter, row);
  }
}

}  // namespace otfmill::match
