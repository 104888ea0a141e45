#pragma once

// How ranks learn of each other's progress and failures without stopping their work: one non-blocking sum follows
// another, until one finds no rank at work.

#include <mpi.h>

#include <cstdint>
#include <functional>

#include "base/stopwatch.hpp"
#include "otfmill/options.hpp"

namespace otfmill::distributed {

/// Of one rank, or summed over all.
struct Standing {
  std::uint64_t working = 0;
  std::uint64_t failed = 0;
  Progress progress;
};

class RollCall {
 public:
  /// For a rank that is at work; never waits. Returns the sum if a round has just ended, or else null.
  const Standing* poll(const Standing& own);

  /// For a rank whose work has ended: answers each round, and returns the sum of the last. `on_round` sees the others,
  /// and may change `own`.
  /// Throws if no round ends for a while after `interrupted`, as the cause of that may be a rank's death.
  Standing await_all(const Standing& own, const std::function<void(const Standing&)>& on_round,
                     const std::function<bool()>& interrupted);

 private:
  void begin_round(const Standing& own);
  bool round_has_ended();

  MPI_Request round_ = MPI_REQUEST_NULL;
  Standing sum_;  ///< MPI owns it during a round.
  base::Stopwatch since_round_began_;
};

}  // namespace otfmill::distributed
