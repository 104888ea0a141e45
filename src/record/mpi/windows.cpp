#include "record/mpi/windows.hpp"

#include <array>
#include <map>
#include <vector>

#include "record/mpi/collectives.hpp"
#include "record/mpi/handle_table.hpp"
#include "record/mpi/requests.hpp"

namespace otfmill::record::windows {
namespace {

constexpr RmaSyncLevel processes_and_memory{static_cast<std::uint32_t>(RmaSyncLevel::process) |
                                            static_cast<std::uint32_t>(RmaSyncLevel::memory)};

struct Window {
  RmaWinId id;
  std::uint32_t rank = 0;
  bool allocated = false;
  std::array<GroupId, 2> epoch_groups;
  std::map<std::uint32_t, std::vector<std::uint64_t>> open_operations;  ///< By target.
};

HandleTable<MPI_Win, Window>& open_windows() {
  static auto* const table = new HandleTable<MPI_Win, Window>;
  return *table;
}

void write_if_recorded(Call& call, const auto& event) {
  if (call.recorded()) call.write_at_end(event);
}

void complete_operations(Call& call, Window& window, std::uint32_t target) {
  auto& open = window.open_operations;
  const auto [first, end] = target == all_targets ? std::pair(open.begin(), open.end()) : open.equal_range(target);
  for (auto entry = first; entry != end; ++entry) {
    for (const std::uint64_t id : entry->second)
      write_if_recorded(call, event::RmaOpCompleteNonBlocking{window.id, id});
  }
  open.erase(first, end);
}

void write_life_event(Call& call, CollectiveOp operation, const auto& event) {
  if (!call.recorded()) return;
  call.write_at_start(event::RmaCollectiveBegin{});
  call.write_at_end(event);
  call.write_at_end(event::RmaCollectiveEnd{operation, RmaSyncLevel::process, event.win, no_root});
}

}  // namespace

void created(Call& call, MPI_Win win, MPI_Comm comm, bool allocated) {
  const Communicator communicator = communicators::find(comm);
  if (!communicator.id.defined()) return;
  const Window window = open_windows().add(win, [&](std::uint32_t number) {
    Recording::instance()->append({JournalEntry::Kind::window, {communicator.id.value}});
    return Window{{number}, static_cast<std::uint32_t>(communicator.rank), allocated};
  });
  write_life_event(call, allocated ? CollectiveOp::create_handle_and_allocate : CollectiveOp::create_handle,
                   event::RmaWinCreate{window.id});
}

void named(MPI_Win win, const char* name) {
  open_windows().with(win, [&](const Window& window) {
    Recording::instance()->append({JournalEntry::Kind::window_name, {window.id.value}, name});
  });
}

Freeing::Freeing(const MPI_Win* win) {
  if (const std::optional<Window> window = open_windows().take(win)) {
    id_ = window->id;
    allocated_ = window->allocated;
  }
}

void Freeing::done(Call& call) const {
  if (!id_.defined()) return;
  write_life_event(call, allocated_ ? CollectiveOp::destroy_handle_and_deallocate : CollectiveOp::destroy_handle,
                   event::RmaWinDestroy{id_});
}

void issued(Call& call, MPI_Win win, const Operation& operation, const MPI_Request* request) {
  if (operation.target == MPI_PROC_NULL) return;
  open_windows().with(win, [&](Window& window) {
    const auto target = static_cast<std::uint32_t>(operation.target);
    const std::uint64_t id = call.thread().new_request_id();
    if (operation.kind == Operation::Kind::put) {
      call.write_at_start(event::RmaPut{window.id, target, operation.sent, id});
    } else if (operation.kind == Operation::Kind::get) {
      call.write_at_start(event::RmaGet{window.id, target, operation.received, id});
    } else {
      call.write_at_start(
          event::RmaAtomic{window.id, target, operation.atomic, operation.sent, operation.received, id});
    }
    if (request == nullptr) return window.open_operations[target].push_back(id);
    requests::await(call, request, {.kind = Pending::Kind::one_sided, .object = window.id.value, .id = id});
  });
}

void fenced(Call& call, MPI_Win win) {
  open_windows().with(win, [&](Window& window) {
    if (call.recorded()) call.write_at_start(event::RmaCollectiveBegin{});
    complete_operations(call, window, all_targets);
    write_if_recorded(call, event::RmaCollectiveEnd{CollectiveOp::barrier, processes_and_memory, window.id, no_root});
  });
}

/// MPI may put off taking a lock, so OTF2 calls this a request.
void locked(Call& call, MPI_Win win, std::uint32_t target, LockType type) {
  if (!call.recorded()) return;
  open_windows().with(win, [&](const Window& window) {
    call.write_at_start(event::RmaRequestLock{window.id, target, 0, type});
  });
}

void unlocked(Call& call, MPI_Win win, std::uint32_t target) {
  open_windows().with(win, [&](Window& window) {
    complete_operations(call, window, target);
    write_if_recorded(call, event::RmaReleaseLock{window.id, target, 0});
  });
}

void flushed(Call& call, MPI_Win win, std::uint32_t target) {
  open_windows().with(win, [&](Window& window) { complete_operations(call, window, target); });
}

void synchronised_memory(Call& call, MPI_Win win) {
  open_windows().with(win, [&](const Window& window) {
    write_if_recorded(call, event::RmaSync{window.id, window.rank, RmaSyncType::memory});
  });
}

void began(Call& call, MPI_Win win, Epoch epoch, MPI_Group group) {
  const GroupId peers = communicators::peers(group);
  open_windows().with(win, [&](Window& window) {
    window.epoch_groups.at(static_cast<std::size_t>(epoch)) = peers;
    write_if_recorded(call, event::RmaGroupSync{RmaSyncLevel::process, window.id, peers});
  });
}

void ended(Call& call, MPI_Win win, Epoch epoch) {
  open_windows().with(win, [&](Window& window) {
    if (epoch == Epoch::access) complete_operations(call, window, all_targets);
    const GroupId peers = window.epoch_groups.at(static_cast<std::size_t>(epoch));
    write_if_recorded(call, event::RmaGroupSync{processes_and_memory, window.id, peers});
  });
}

}  // namespace otfmill::record::windows
