// The last step of matching: who waits for whom.
#pragma once

#include "match/matcher.hpp"

namespace otfmill::match {

/// The waits of the whole trace, for all analyses of a scanner to share.
class Waits {
 public:
  /// The waits of one location, in one function and one pattern, for one peer, as far as they lie in the window.
  struct Total {
    std::uint32_t location;
    std::uint32_t region;
    WaitPattern pattern;
    std::uint32_t peer;
    std::uint64_t count;
    std::int64_t time;
  };

  /// Adds its consumers to the scanner. It finds the waits in MPI; more can be asked of `matcher`.
  explicit Waits(scan::Scanner& scanner);

  /// Call it before the pass if `by_location` is needed. That then also has the waits for threads and devices.
  Waits& keep_each() {
    matcher.want({.threads = true});
    keeps_each_ = true;
    return *this;
  }

  /// By location: whether it idles between OpenMP teams. Only the leader knows.
  [[nodiscard]] std::vector<bool> workers() const;

  Matcher& matcher;

  // Only the leader has these.
  /// A location's waits do not overlap.
  scan::Spools<Wait> by_location;
  std::vector<Total> totals;
  base::Notes notes;

 private:
  void choose();

  const scan::Scanner& scanner_;
  bool keeps_each_ = false;
};

}  // namespace otfmill::match
