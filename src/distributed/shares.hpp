#pragma once

// Which rank reads which chunks. Work is weighed in bytes.

#include <cstdint>
#include <optional>
#include <vector>

#include "distributed/parcel.hpp"
#include "scan/plan.hpp"

namespace otfmill::distributed {

/// Chunks of one location that follow each other: an `EventFile` that means the same on every rank.
struct Stretch {
  std::uint32_t location = 0;  ///< In `Locations`.
  std::uint64_t file_bytes = 0;
  bool has_definitions = false;
  std::uint64_t first_chunk = 0;
  std::uint64_t end_chunk = 0;
};

/// What one rank reads. Only its first stretch can begin, and only its last end, where a location is split.
struct Share {
  std::vector<Stretch> stretches;
  /// Whether a later rank reads on from the last stretch.
  bool hands_over = false;
  /// For the first stretch. Its stack holds the regions' ids, since each rank numbers undefined regions in its own way.
  std::optional<scan::Handover> handover;
};

template <>
struct Fields<scan::Handover> {
  static auto of(auto& it) { return std::tie(it.first_chunk, it.next_event, it.last_ticks, it.last_time, it.stack); }
};

template <>
struct Fields<Share> {
  static auto of(auto& it) { return std::tie(it.stretches, it.hands_over, it.handover); }
};

/// Cuts the plan's chunks, in their order, into runs that differ from the mean by at most one chunk. The shares
/// have yet to get their handovers.
std::vector<Share> share_chunks(const scan::ScanPlan& plan, std::size_t ranks);

/// Keeps the locations of each process together.
std::vector<Share> share_processes(const scan::ScanPlan& plan, std::size_t ranks);

/// Keeps each location whole, and each process that is too small to upset the balance.
std::vector<Share> share_locations(const scan::ScanPlan& plan, std::size_t ranks);

scan::ScanPlan plan_share(const trace::Archive& archive, const trace::Filter& filter, const Share& share,
                          unsigned threads);

}  // namespace otfmill::distributed
