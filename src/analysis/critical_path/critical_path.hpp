// The chain of work, free of waiting, that runs from the start of a run to its end.
#pragma once

#include "analysis/declaration.hpp"
#include "analysis/waits/choice.hpp"
#include "otfmill/communication.hpp"

namespace otfmill::analysis {

struct PathSegment {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t location = 0;  ///< In `Locations`.

  [[nodiscard]] scan::SortKey order() const { return {end, start, 0}; }
};

/// The path of the whole run, which the leader finds after the first pass.
class CriticalPath {
 public:
  /// Adds its consumers to the scanner.
  explicit CriticalPath(scan::Scanner& scanner);

  /// If not, the path is only the main thread that ends last.
  [[nodiscard]] bool follows_waits() const { return !waits.by_location.by_key.empty(); }

  const match::Waits& waits;
  /// By location. Each starts where another ends.
  scan::Spools<PathSegment> segments;
  /// The part before the first event of the process in which the path starts.
  PathSegment late_start;

 private:
  void walk(const scan::Scanner& scanner);
};

/// Adds the consumer of a second pass, which finds the calls that run on the path.
Step attribute_critical_path(scan::Scanner& scanner, const CriticalPath& path);

Start start_critical_path(const CriticalPathOptions& options);

}  // namespace otfmill::analysis
