#include "jobs/cut/operation_log.hpp"

#include <algorithm>
#include <iterator>

namespace otfmill::jobs {
namespace {

using HandleKind = OperationHandle::Kind;
using SeriesKind = OperationSeries::Kind;

bool is_in_the_cut(const RecordPlace& place) { return place.side == Side::inside; }

}  // namespace

void OpenOperation::join(const OpenOperation& later) {
  records.insert(records.end(), later.records.begin(), later.records.end());
  // A send is told at its posting. All else counts where it is completed.
  const bool is_send = party && party->first.kind == SeriesKind::messages && party->second == 0;
  if (!is_send) inside = later.inside;
  if (later.party) party = later.party;
}

OperationLog::OperationLog(const trace::Archive& archive, const trace::Filter& filter, const trace::Location& location)
    : archive_(archive), location_(location), selected_(filter.locations[location.index] != 0), sides_(filter.window) {}

scan::EventKinds OperationLog::kinds() {
  using enum EventKind;
  return {mpi_send,
          mpi_isend,
          mpi_isend_complete,
          mpi_recv,
          mpi_irecv_request,
          mpi_irecv,
          mpi_request_test,
          mpi_request_cancelled,
          mpi_probe,
          mpi_mrecv,
          mpi_imrecv_request,
          mpi_imrecv,
          mpi_collective_begin,
          mpi_collective_end,
          non_blocking_collective_request,
          non_blocking_collective_complete,
          rma_collective_begin,
          rma_collective_end,
          io_operation_begin,
          io_operation_test,
          io_operation_issued,
          io_operation_complete,
          io_operation_cancelled,
          program_begin,
          program_end};
}

void OperationLog::add(const scan::Piece& piece) {
  sides_.follow(piece);
  for (const scan::OtherEvent& other : piece.others.in_order) {
    place_ = {piece.first_event + other.event, location_.index,
              selected_ ? sides_.of(other.event) : Side::not_selected};
    time_ = std::max(time_, piece.times[other.event]);
    add(piece.others, other);
  }
}

void OperationLog::add(const scan::EventColumns& events, const scan::OtherEvent& other) {
  using namespace event;
  const auto request = [](const auto& record) { return OperationHandle{HandleKind::request, record.request_id}; };
  const auto io = [](const auto& record) {
    return OperationHandle{HandleKind::io, record.matching_id, record.handle.value};
  };
  const auto sent = [&](const auto& send) { return channel(send.communicator, send.receiver, send.msg_tag, false); };
  const auto received = [&](const auto& one) { return channel(one.communicator, one.sender, one.msg_tag, true); };
  switch (other.kind) {
    case EventKind::mpi_send: return close(here({}, sent(events.as<MpiSend>(other))));
    case EventKind::mpi_recv: return close(here({}, received(events.as<MpiRecv>(other))));
    case EventKind::mpi_isend: {
      const auto send = events.as<MpiIsend>(other);
      return post(here(request(send), sent(send)));
    }
    case EventKind::mpi_isend_complete: return complete(here(request(events.as<MpiIsendComplete>(other))));
    case EventKind::mpi_irecv_request: return post(here(request(events.as<MpiIrecvRequest>(other))));
    case EventKind::mpi_irecv: {
      const auto receive = events.as<MpiIrecv>(other);
      return complete(here(request(receive), received(receive)));
    }
    case EventKind::mpi_request_test: return test(request(events.as<MpiRequestTest>(other)));
    case EventKind::mpi_request_cancelled: return cancel(request(events.as<MpiRequestCancelled>(other)));
    case EventKind::mpi_probe: return probe(events.as<MpiProbe>(other));
    case EventKind::mpi_mrecv:
      return complete(here({HandleKind::probed_message, events.as<MpiMrecv>(other).message_id}));
    case EventKind::mpi_imrecv_request: {
      const auto receive = events.as<MpiImrecvRequest>(other);
      OpenOperation operation =
          take({HandleKind::probed_message, receive.message_id}).value_or(OpenOperation{{}, time_});
      operation.handle = request(receive);
      operation.records.push_back(place_);
      return post(std::move(operation));
    }
    case EventKind::mpi_imrecv: return complete(here(request(events.as<MpiImrecv>(other))));
    case EventKind::mpi_collective_begin: return post(here({HandleKind::collective}));
    case EventKind::mpi_collective_end: {
      const auto end = events.as<MpiCollectiveEnd>(other);
      return complete(here({HandleKind::collective}, collective(end.communicator, end.collective_op)));
    }
    case EventKind::non_blocking_collective_request:
      return post(here(request(events.as<NonBlockingCollectiveRequest>(other))));
    case EventKind::non_blocking_collective_complete: {
      const auto end = events.as<NonBlockingCollectiveComplete>(other);
      return complete(here(request(end), collective(end.communicator, end.collective_op)));
    }
    case EventKind::rma_collective_begin: return post(here({HandleKind::window_collective}));
    case EventKind::rma_collective_end: {
      const auto end = events.as<RmaCollectiveEnd>(other);
      const OperationSeries series{SeriesKind::window_collectives, end.win.value,
                                   static_cast<std::uint32_t>(end.collective_op)};
      return complete(here({HandleKind::window_collective}, SeriesParty{series, location_.process}));
    }
    case EventKind::io_operation_begin: return post(here(io(events.as<IoOperationBegin>(other))));
    case EventKind::io_operation_test: return test(io(events.as<IoOperationTest>(other)));
    case EventKind::io_operation_issued: return test(io(events.as<IoOperationIssued>(other)));
    case EventKind::io_operation_complete: return complete(here(io(events.as<IoOperationComplete>(other))));
    case EventKind::io_operation_cancelled: return cancel(io(events.as<IoOperationCancelled>(other)));
    case EventKind::program_begin: return close(here({}, SeriesParty{{SeriesKind::program, location_.process}, 0}));
    case EventKind::program_end: return close(here({}, SeriesParty{{SeriesKind::program, location_.process}, 1}));
    default: return;
  }
}

OpenOperation OperationLog::here(OperationHandle handle, std::optional<SeriesParty> party) const {
  return {handle, time_, {place_}, party, is_in_the_cut(place_)};
}

std::optional<SeriesParty> OperationLog::channel(CommId communicator, std::uint32_t peer, std::uint32_t tag,
                                                 bool receives) const {
  const trace::Location* const other = archive_.communicators().peer(communicator, location_, peer);
  if (other == nullptr) return std::nullopt;
  OperationSeries series{SeriesKind::messages, communicator.value, tag, location_.process, other->process};
  if (receives) std::swap(series.sender, series.receiver);
  return SeriesParty{series, receives ? 1 : 0};
}

SeriesParty OperationLog::collective(CommId communicator, CollectiveOp operation) const {
  const bool is_shared = archive_.communicators().participants(communicator) > 1;
  return {{SeriesKind::collectives, communicator.value, static_cast<std::uint32_t>(operation),
           is_shared ? 0 : location_.process},
          location_.process};
}

void OperationLog::post(OpenOperation operation) {
  open_postings_.insert(operation.records.front().position);
  OpenOperation& slot = open_[operation.handle];
  // An id is used again when another thread has completed it, or when the tracer writes no completions.
  if (!slot.records.empty()) abandoned_.push_back(std::move(slot));
  slot = std::move(operation);
}

std::optional<OpenOperation> OperationLog::take(OperationHandle handle) {
  auto found = open_.extract(handle);
  if (!found) return std::nullopt;
  open_postings_.erase(found.mapped().records.front().position);
  return std::move(found.mapped());
}

void OperationLog::complete(OpenOperation completion) {
  const HandleKind kind = completion.handle.kind;
  if (std::optional<OpenOperation> operation = take(completion.handle)) {
    operation->join(completion);
    close(*operation);
  } else if (kind == HandleKind::collective || kind == HandleKind::window_collective) {
    close(completion);
  } else {
    strays.push_back(std::move(completion));
  }
}

void OperationLog::cancel(OperationHandle handle) {
  if (const auto found = open_.find(handle); found != open_.end()) found->second.party.reset();
  complete(here(handle));
}

void OperationLog::test(OperationHandle handle) {
  if (const auto found = open_.find(handle); found != open_.end() && is_in_the_cut(place_))
    found->second.records.push_back(place_);
}

void OperationLog::probe(const event::MpiProbe& probe) {
  const std::optional<SeriesParty> party = channel(probe.communicator, probe.sender, probe.tag, true);
  if (probe.message_id != UINT64_MAX) return post(here({HandleKind::probed_message, probe.message_id}, party));
  if (party && is_in_the_cut(place_)) probes_[*party].push_back(place_);
}

void OperationLog::close(const OpenOperation& operation) {
  const std::vector<RecordPlace>& own = operation.records;
  if (!operation.party) {
    if (!std::ranges::all_of(own, is_in_the_cut)) std::ranges::copy_if(own, std::back_inserter(dropped), is_in_the_cut);
    return;
  }
  const std::size_t first = records.size();
  if (std::ranges::any_of(own, is_in_the_cut)) records.insert(records.end(), own.begin(), own.end());
  if (const auto probes = probes_.extract(*operation.party))
    records.insert(records.end(), probes.mapped().begin(), probes.mapped().end());
  const bool is_selected = std::ranges::count(own, Side::not_selected, &RecordPlace::side) == 0;

  std::vector<ClosedOperations>& list = closed[*operation.party];
  if (list.size() == list.capacity()) {
    merge_neighbours(list);
    list.reserve(2 * list.size());
  }
  list.push_back({operation.time, own.front(), 1, first, static_cast<std::uint32_t>(records.size() - first),
                  operation.inside && is_selected});
}

/// Keeps memory from growing with the operations outside the window, of which only the number matters.
void OperationLog::merge_neighbours(std::vector<ClosedOperations>& list) const {
  std::ranges::sort(list, {}, [](const ClosedOperations& one) { return one.posting.position; });
  const auto may_merge = [&](const ClosedOperations& one, const ClosedOperations& next) {
    const Side side = one.posting.side;
    if (one.records + next.records > 0 || side != next.posting.side || side == Side::not_selected) return false;
    return open_postings_.lower_bound(one.posting.position) == open_postings_.lower_bound(next.posting.position);
  };
  std::size_t kept = 0;
  for (const ClosedOperations& next : list) {
    if (kept > 0 && may_merge(list[kept - 1], next))
      list[kept - 1].count += next.count;
    else
      list[kept++] = next;
  }
  list.resize(kept);
}

std::vector<OpenOperation> OperationLog::take_open() {
  for (auto& [handle, operation] : open_) abandoned_.push_back(std::move(operation));
  open_.clear();
  return std::exchange(abandoned_, {});
}

}  // namespace otfmill::jobs
