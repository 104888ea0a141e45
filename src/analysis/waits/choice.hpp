#pragma once

#include "analysis/analysis.hpp"
#include "match/waits.hpp"

namespace otfmill::analysis {

enum class WaitLevel : std::uint8_t { mpi, threads, gpu, all };

/// The name of the time before a thread's first event.
constexpr std::string_view late_start_name = "(late start)";
/// In place of `outside_name` on a worker, whose work is all in calls.
constexpr std::string_view fork_name = "(OpenMP fork and join)";

/// The waits that count in a result.
struct WaitChoice {
  const trace::Filter& filter;
  WaitLevel level;

  /// Of a wait, or a total of waits. Time plays no part.
  template <class Waited>
  bool operator()(const Waited& wait) const {
    using enum match::WaitPattern;
    const WaitLevel own = wait.pattern < wait_at_thread_barrier ? WaitLevel::mpi
                          : wait.pattern < wait_for_device      ? WaitLevel::threads
                                                                : WaitLevel::gpu;
    return wait.pattern != management && (level == own || level == WaitLevel::all) &&
           filter.locations[wait.location] != 0 && filter.regions.keeps(wait.region);
  }
};

}  // namespace otfmill::analysis
