#include "record/mpi/paused_receives.hpp"

#include <mutex>
#include <set>

namespace otfmill::record::paused_receives {
namespace {

using PostedEarlier = Attribute<attribute_id(format::mpi::attribute::posted_earlier)>;

struct OpenReceives {
  std::mutex mutex;
  std::set<std::uint64_t> ids;
  std::uint64_t last_id = std::uint64_t{1} << 62;  ///< Above those that threads give out.
};

OpenReceives& open_receives() {
  static auto* const open = new OpenReceives;
  return *open;
}

}  // namespace

constinit std::atomic<bool> any = false;

[[gnu::noinline]] std::uint64_t add() {
  OpenReceives& open = open_receives();
  const std::lock_guard lock(open.mutex);
  open.ids.insert(open.ids.end(), ++open.last_id);
  any.store(true, std::memory_order_relaxed);
  return open.last_id;
}

[[gnu::noinline]] void remove(std::uint64_t id) {
  OpenReceives& open = open_receives();
  const std::lock_guard lock(open.mutex);
  open.ids.erase(id);
}

[[gnu::noinline]] void write_all(EventStream& events, std::uint64_t ticks) {
  OpenReceives& open = open_receives();
  const std::lock_guard lock(open.mutex);
  for (const std::uint64_t id : open.ids) events.write(ticks, event::MpiIrecvRequest{id}, PostedEarlier{1});
  open.ids.clear();
  any.store(false, std::memory_order_relaxed);
}

}  // namespace otfmill::record::paused_receives
