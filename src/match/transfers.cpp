#include "match/transfers.hpp"

namespace otfmill::match {
namespace {

/// `one_sided` is put, get or atomic, as seen from `own`.
Direction direction_between(const trace::Location& own, const trace::Location* peer, Direction one_sided) {
  const bool own_is_device = own.type == LocationType::accelerator_stream;
  const bool peer_is_device = peer != nullptr && peer->type == LocationType::accelerator_stream;
  if (one_sided == Direction::atomic || (!own_is_device && !peer_is_device)) return one_sided;
  if (own_is_device && peer_is_device) return Direction::device_to_device;
  return own_is_device == (one_sided == Direction::get) ? Direction::host_to_device : Direction::device_to_host;
}

}  // namespace

scan::EventKinds TransferJoiner::kinds() {
  using enum EventKind;
  return {rma_put, rma_get, rma_atomic, rma_op_complete_blocking, rma_op_complete_non_blocking, rma_op_complete_remote};
}

void TransferJoiner::join(const trace::Archive& archive, const scan::Piece& piece, bool with_calls,
                          const Visit& visit) {
  if (piece.follows_gap) open_.take_all(visit);
  const scan::EventColumns& others = piece.others;
  for (const scan::OtherEvent& other : others.in_order) {
    const auto begin = [&](const auto& record, Direction one_sided, std::uint64_t bytes) {
      const trace::Location* peer = archive.communicators().peer(record.win, *piece.location, record.remote);
      Transfer transfer{JoinedOperation::begun_at(piece, other.event, with_calls),
                        direction_between(*piece.location, peer, one_sided), peer};
      transfer.bytes = known_size(bytes);
      open_.add({record.win.value, record.matching_id}, transfer, visit);
    };
    // One completion may end several operations. A remote one usually finds them ended already.
    const auto end = [&](const auto& record) {
      open_.take({record.win.value, record.matching_id}, [&](Transfer& transfer) {
        transfer.complete(piece.times[other.event]);
        visit(transfer);
      });
    };
    switch (other.kind) {
      case EventKind::rma_put: {
        const auto put = others.as<event::RmaPut>(other);
        begin(put, Direction::put, put.bytes);
        break;
      }
      case EventKind::rma_get: {
        const auto get = others.as<event::RmaGet>(other);
        begin(get, Direction::get, get.bytes);
        break;
      }
      case EventKind::rma_atomic: {
        const auto atomic = others.as<event::RmaAtomic>(other);
        begin(atomic, Direction::atomic, atomic.bytes_sent + atomic.bytes_received);
        break;
      }
      case EventKind::rma_op_complete_blocking: end(others.as<event::RmaOpCompleteBlocking>(other)); break;
      case EventKind::rma_op_complete_non_blocking: end(others.as<event::RmaOpCompleteNonBlocking>(other)); break;
      case EventKind::rma_op_complete_remote: end(others.as<event::RmaOpCompleteRemote>(other)); break;
      default: break;
    }
  }
  if (piece.last) open_.take_all(visit);
}

std::int64_t TransferJoiner::earliest_open_copy() const {
  std::int64_t earliest = INT64_MAX;
  open_.each([&](const Transfer& transfer) {
    if (transfer.is_copy()) earliest = std::min(earliest, transfer.start);
  });
  return earliest;
}

}  // namespace otfmill::match
