#include "match/io_operations.hpp"

namespace otfmill::match {

IoHandles::IoHandles(const trace::Definitions& definitions, base::Dictionary& files, base::Dictionary& layers) {
  constexpr std::string_view unknown = "(unknown)";
  definitions.each_current<definition::IoHandle>([&](const definition::IoHandle& handle) {
    // Standard output, pipes and sockets have no file.
    std::string file = definitions.name(IdSpace::io_file, handle.file.value);
    if (file.empty()) file = definitions.text(handle.name);
    const auto paradigm = definitions.find<definition::IoParadigm>(handle.io_paradigm);
    by_id_.set(handle.handle.value, static_cast<std::uint32_t>(handles_.size()));
    handles_.push_back({files.code_of(file.empty() ? unknown : file),
                        layers.code_of(paradigm ? definitions.text(paradigm->name) : unknown),
                        handle.parent != IoHandleId{}});
  });
  handles_.push_back({files.code_of(unknown), layers.code_of(unknown)});
}

scan::EventKinds IoJoiner::kinds() {
  using enum EventKind;
  return {io_operation_begin, io_operation_complete, io_operation_cancelled};
}

void IoJoiner::release(const IoOperation& operation, const Visit& visit) {
  --by_layer_[operation.layer].all;
  by_layer_[operation.layer].blocking -= operation.blocks ? 1 : 0;
  blocking_ -= operation.blocks ? 1 : 0;
  visit(operation);
}

void IoJoiner::begin(const IoHandles& handles, const event::IoOperationBegin& record, const JoinedOperation& begun,
                     const Visit& visit) {
  const auto give_up = [&](const IoOperation& lost) { release(lost, visit); };
  // Score-P uses an id again as soon as it is free, so an operation that still has it has lost its completion.
  open_.take({record.handle.value, record.matching_id}, give_up);
  const auto [file, layer, has_parent] = handles[record.handle];
  if (layer >= by_layer_.size()) by_layer_.resize(layer + 1);
  Underway& underway = by_layer_[layer];
  const bool blocks = (static_cast<std::uint32_t>(record.operation_flags) &
                       static_cast<std::uint32_t>(IoOperationFlags::non_blocking)) == 0;
  const bool serves = has_parent || blocking_ > underway.blocking;
  const IoOperation operation{begun,       record.handle, file,   layer,           record.bytes_request,
                              record.mode, blocks,        serves, underway.all > 0};
  ++underway.all;
  underway.blocking += blocks ? 1 : 0;
  blocking_ += blocks ? 1 : 0;
  open_.add({record.handle.value, record.matching_id}, operation, give_up);
}

std::uint64_t IoJoiner::join(const IoHandles& handles, const scan::Piece& piece, bool with_calls, const Visit& visit) {
  const auto give_up = [&](const IoOperation& lost) { release(lost, visit); };
  if (piece.follows_gap) open_.take_all(give_up);
  std::uint64_t without_begin = 0;
  for (const scan::OtherEvent& other : piece.others.in_order) {
    const auto end = [&](const auto& record, std::uint64_t bytes) {
      const bool found = open_.take({record.handle.value, record.matching_id}, [&](IoOperation& operation) {
        operation.complete(piece.times[other.event]);
        operation.bytes = known_size(bytes);
        release(operation, visit);
      });
      without_begin += found ? 0 : 1;
    };
    if (other.kind == EventKind::io_operation_begin) {
      begin(handles, piece.others.as<event::IoOperationBegin>(other),
            JoinedOperation::begun_at(piece, other.event, with_calls), visit);
    } else if (other.kind == EventKind::io_operation_complete) {
      const auto complete = piece.others.as<event::IoOperationComplete>(other);
      end(complete, complete.bytes_result);
    } else if (other.kind == EventKind::io_operation_cancelled) {
      end(piece.others.as<event::IoOperationCancelled>(other), 0);
    }
  }
  if (piece.last) open_.take_all(give_up);
  return without_begin;
}

}  // namespace otfmill::match
