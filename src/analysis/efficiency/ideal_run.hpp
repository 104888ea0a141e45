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
};

/// A call's part in a meeting: a message, or a collective.
struct Attendance {
  std::int64_t time = 0;
  std::int64_t work = 0;
  std::uint64_t meeting = 0;
  std::uint32_t location = 0;
  /// For a call that others need, how many of them there are; 0 for one of those.
  std::uint32_t needed_by = 0;

  [[nodiscard]] scan::SortKey order() const { return {time, needed_by == 0 ? 1 : 0, location}; }
};

class IdealReplay {
 public:
  /// Make it before the pass.
  explicit IdealReplay(scan::Scanner& scanner);

  /// All MPI ranks call this after the pass. The leader's `take` gets the result, and then the returned flag is set.
  const bool& defer(std::function<void(IdealRun)> take);

 private:
  scan::Scanner& scanner_;
  match::Matcher& matcher_;
  scan::Spools<Attendance> attendances_;
};

}  // namespace otfmill::analysis
