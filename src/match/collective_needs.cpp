#include "match/collective_needs.hpp"

#include <algorithm>

namespace otfmill::match {
namespace {

WaitPattern pattern_of(const Operation& part) {
  if ((part.flags & Operation::management) != 0) return WaitPattern::management;
  switch (part.operation()) {
    case CollectiveOp::barrier: return WaitPattern::wait_at_barrier;
    case CollectiveOp::bcast:
    case CollectiveOp::scatter:
    case CollectiveOp::scatterv: return WaitPattern::late_broadcast;
    case CollectiveOp::gather:
    case CollectiveOp::gatherv:
    case CollectiveOp::reduce: return WaitPattern::early_reduce;
    case CollectiveOp::scan:
    case CollectiveOp::exscan: return WaitPattern::management;
    default: return WaitPattern::wait_at_nxn;
  }
}

/// Only in these can one rank have nothing to send or to get while others have.
bool has_sizes_by_rank(CollectiveOp operation) {
  using enum CollectiveOp;
  return std::ranges::count(std::array{gatherv, scatterv, allgatherv, alltoallv, alltoallw}, operation) > 0;
}

bool is_root(const trace::Locations& locations, const Operation& part) {
  return part.peer != no_index && locations[part.peer].process == locations[part.posting.location].process;
}

}  // namespace

bool needs_all(const Operation& part) {
  const WaitPattern pattern = pattern_of(part);
  return (pattern == WaitPattern::wait_at_barrier || pattern == WaitPattern::wait_at_nxn) &&
         (part.flags & Operation::neighbourhood) == 0;
}

bool ends_too_early(const trace::Archive& archive, std::span<const Operation> parts) {
  const Operation& first = parts[0];
  const WaitPattern pattern = pattern_of(first);
  const bool from_root = pattern == WaitPattern::late_broadcast;
  const bool to_root = pattern == WaitPattern::early_reduce;
  if (!(needs_all(first) || from_root || to_root) || has_sizes_by_rank(first.operation()) ||
      archive.communicators().is_inter({first.communicator}))
    return false;
  std::int64_t last_entry = INT64_MIN;
  std::int64_t first_return = INT64_MAX;
  for (const Operation& part : parts) {
    const bool gives = !from_root || is_root(archive.locations(), part);
    const bool takes = !to_root || is_root(archive.locations(), part);
    if (gives) last_entry = std::max(last_entry, part.posting.start);
    if (takes && (part.bytes_received > 0 || pattern == WaitPattern::wait_at_barrier))
      first_return = std::min(first_return, part.completing.end);
  }
  return first_return < last_entry;
}

std::size_t CollectiveNeeds::group_of(const Operation& part) const {
  return is_inter_ && !archive_.communicators().in_first_group({part.communicator},
                                                               archive_.locations()[part.posting.location])
             ? 1
             : 0;
}

std::optional<WaitPattern> CollectiveNeeds::take(std::span<const Operation> parts) {
  if (parts.size() < 2) return std::nullopt;
  pattern_ = pattern_of(parts[0]);
  const bool listed = (parts[0].flags & Operation::unlisted) == 0;
  is_inter_ = listed && archive_.communicators().is_inter({parts[0].communicator});
  has_sizes_ = listed && has_sizes_by_rank(parts[0].operation()) && std::ranges::any_of(parts, &Operation::bytes) &&
               std::ranges::any_of(parts, &Operation::bytes_received);
  for (auto& givers : givers_) givers.clear();
  for (const Operation& part : parts) {
    if (pattern_ == WaitPattern::late_broadcast ? is_root(archive_.locations(), part) : !has_sizes_ || part.bytes > 0)
      givers_[group_of(part)].push_back(&part);
  }
  // Of two that enter at once, the first location counts as the latest.
  for (auto& givers : givers_)
    std::ranges::sort(givers, {},
                      [](const Operation* part) { return std::pair(part->posting.start, ~part->posting.location); });
  return pattern_;
}

std::span<const Operation* const> CollectiveNeeds::needed_by(const Operation& part) {
  if (has_sizes_ && part.bytes_received == 0) return {};
  if (pattern_ == WaitPattern::late_broadcast
          ? part.peer == no_index
          : pattern_ == WaitPattern::early_reduce && !is_root(archive_.locations(), part))
    return {};
  // In an inter-communicator each group waits for the other one.
  std::span<const Operation* const> givers = givers_[is_inter_ ? 1 - group_of(part) : 0];
  if (!givers.empty() && givers.back()->posting.start > part.completing.end)
    givers = {givers.begin(), std::ranges::upper_bound(givers, part.completing.end, {},
                                                       [](const Operation* one) { return one->posting.start; })};
  if ((part.flags & Operation::neighbourhood) == 0) return givers;
  const trace::Locations& locations = archive_.locations();
  neighbours_.clear();
  std::ranges::copy_if(givers, std::back_inserter(neighbours_), [&](const Operation* giver) {
    return std::ranges::any_of(archive_.communicators().members({part.peer}), [&](std::uint32_t member) {
      return member != no_index && locations[member].process == locations[giver->posting.location].process;
    });
  });
  return neighbours_;
}

}  // namespace otfmill::match
