#pragma once

// The chain of work, free of waiting, that runs from the start of a run to its end.
//
// All the analyses of communication can share one `read_mpi_traffic`; only `attribute_critical_path` scans again.

#include <cstdint>
#include <vector>

#include "analysis/waits/waits.hpp"
#include "otfmill/communication.hpp"

namespace otfmill::analysis {

struct PathSegment {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t location = 0;  ///< In `Locations`.
};

/// By location: 1 where the path may run, which is on each main thread and on every other that communicates.
std::vector<std::uint8_t> path_threads(const trace::Archive& archive, const match::MpiTraffic& traffic);

/// The path of the whole run, in time order. Each segment starts where the one before it ends.
std::vector<PathSegment> find_critical_path(const trace::Archive& archive, const match::MpiTraffic& traffic,
                                            const std::vector<WaitState>& wait_states);

/// `name`, `path_ns`, `path_percent`, `mean_ns`, `excess_ns`, of the part of the path that the options select. Most
/// time first.
table::Batch attribute_critical_path(const trace::Archive& archive, const ReadOptions& options,
                                     const match::MpiTraffic& traffic, const std::vector<WaitState>& wait_states,
                                     const std::vector<PathSegment>& path);

/// `location`, `rank`, `start_ns`, `end_ns`: the segments, cut to the filter.
table::Batch list_segments(const trace::Archive& archive, const trace::Filter& filter,
                           const std::vector<PathSegment>& path);

/// Reads the trace, and gives the one of these two tables that the options name.
Result critical_path(const trace::Archive& archive, const CriticalPathOptions& options, const ReadOptions& read);

}  // namespace otfmill::analysis
