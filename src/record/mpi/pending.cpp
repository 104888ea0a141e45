#include "record/mpi/pending.hpp"

#include <tuple>

#include "record/mpi/communicators.hpp"

namespace otfmill::record {

bool PendingTable::claim(Node& node, std::uint64_t handle) {
  return node.handle.compare_exchange_strong(handle, busy, std::memory_order_acquire, std::memory_order_relaxed);
}

bool PendingTable::add(const Sighting& sighting, const Pending& pending) {
  constexpr int most_with_one_handle = 32;
  std::atomic<Node*>& bucket = buckets_[slot_of(sighting.handle, bucket_bits)];
  Node* node = nullptr;
  int same_handle = 0;
  for (Node* other = bucket.load(std::memory_order_acquire); other != nullptr && node == nullptr; other = other->next) {
    const std::uint64_t handle = other->handle.load(std::memory_order_relaxed);
    if (handle == vacant && claim(*other, vacant)) node = other;
    if (handle == sighting.handle) ++same_handle;
  }
  const bool may_share = !pending.persistent && pending.kind != Pending::Kind::receive;
  if (node == nullptr && may_share && same_handle >= most_with_one_handle) return false;
  if (node == nullptr) {
    node = new Node;
    while (!bucket.compare_exchange_weak(node->next, node, std::memory_order_acq_rel)) {
    }
  }
  node->pending = pending;
  node->send_address.store(may_share ? sighting.address : nullptr, std::memory_order_relaxed);
  node->ticks.store(sighting.ticks, std::memory_order_relaxed);
  node->handle.store(sighting.handle, std::memory_order_release);
  return true;
}

/// The request was made before the completing call began. Among such, prefer one in the same variable, then the newest.
PendingTable::Node* PendingTable::best_match(Node* first, const Sighting& sighting) {
  const auto merit = [&](const Node& node) {
    const std::uint64_t ticks = node.ticks.load(std::memory_order_relaxed);
    return std::tuple(ticks <= sighting.ticks, node.send_address.load(std::memory_order_relaxed) == sighting.address,
                      ticks);
  };
  Node* best = nullptr;
  for (Node* node = first; node != nullptr; node = node->next) {
    if (node->handle.load(std::memory_order_acquire) != sighting.handle) continue;
    if (best == nullptr || merit(*node) > merit(*best)) best = node;
  }
  return best;
}

std::optional<Pending> PendingTable::take(const Sighting& sighting) {
  if (sighting.handle == vacant || sighting.handle == busy) return std::nullopt;
  const std::atomic<Node*>& bucket = buckets_[slot_of(sighting.handle, bucket_bits)];
  while (Node* const node = best_match(bucket.load(std::memory_order_acquire), sighting)) {
    if (!claim(*node, sighting.handle)) continue;
    const Pending pending = node->pending;
    node->handle.store(vacant, std::memory_order_release);
    return pending;
  }
  return std::nullopt;
}

}  // namespace otfmill::record
