// The run as it would be if MPI calls took no time but to wait for the peers that they need.
#pragma once

#include <vector>

#include "match/matcher.hpp"

namespace otfmill::analysis {

struct IdealRun {
  /// By location: how long the thread does not work in the ideal run, until the end of its work.
  std::vector<std::int64_t> delays;
  /// How often a call needed a peer.
  std::uint64_t dependencies = 0;
  base::Notes notes;
};

/// All MPI ranks call this after the pass. The replay itself is deferred: the leader's `take` gets its result, and then
/// the returned flag is set. The matcher must have been asked for messages, collectives and work.
const bool& replay_ideally(scan::Scanner& scanner, const match::Matcher& matcher, std::function<void(IdealRun)> take);

}  // namespace otfmill::analysis
