#pragma once

// Which rank reads which chunks. Work is weighed in bytes.

#include <cstdint>
#include <optional>
#include <vector>

#include "scan/plan.hpp"

namespace otfmill::distributed {

/// Chunks of one location that follow each other: an `EventFile` that means the same on every rank.
struct FilePart {
  std::uint32_t location = 0;  ///< In `Locations`.
  std::uint64_t file_bytes = 0;
  bool has_definitions = false;
  bool is_peer = false;
  std::uint64_t first_chunk = 0;
  std::uint64_t end_chunk = 0;
};

/// What one rank reads. Only its first part can begin, and only its last end, where a location is split.
struct Share {
  std::vector<FilePart> parts;
  scan::Order order = scan::Order::by_location;
  /// Those of the plan, in the leader's share.
  trace::Findings findings;
  /// Whether a later rank reads on from the last part.
  bool hands_over = false;
  /// For a first part that begins where a location is split. Without it, the rank reads the earlier chunks again.
  std::optional<scan::Handover> handover;
  bool takes_over = false;

  static auto fields(auto& it) {
    return std::tie(it.parts, it.order, it.findings, it.hands_over, it.handover, it.takes_over);
  }
};

/// Cuts the plan's chunks, in their order, into runs that differ from the mean by at most one chunk. The shares
/// have yet to get their handovers.
std::vector<Share> share_chunks(const scan::ScanPlan& plan, std::size_t ranks);

/// Keeps each location whole, and together those that have the same number in `together`. If that is empty, it keeps
/// together each process that is too small to upset the balance.
std::vector<Share> share_locations(const scan::ScanPlan& plan, std::span<const std::uint32_t> together,
                                   std::size_t ranks);

scan::ScanPlan plan_share(const trace::Archive& archive, const Share& share, unsigned threads);

}  // namespace otfmill::distributed
