#pragma once

// The chain of work, free of waiting, that runs from the start of a run to its end.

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

/// Adds the consumer of a second pass, which finds the calls that run on the path.
Step attribute_critical_path(scan::Scanner& scanner, WaitStates& waits, const std::vector<PathSegment>& path);

Declaration declare_critical_path();

Start start_critical_path(const CriticalPathOptions& options);

}  // namespace otfmill::analysis
