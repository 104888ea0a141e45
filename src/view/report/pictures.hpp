#pragma once

// What the report draws over time.

#include <vector>

#include "analysis/critical_path/critical_path.hpp"
#include "view/arrows.hpp"
#include "view/report/curves.hpp"
#include "view/report/timeline.hpp"

namespace otfmill::view {

/// The timeline draws messages, and the critical path, only if they have no more parts than this.
constexpr std::size_t most_overlay_lines = 20'000;

struct Pictures {
  const Survey& found;
  Timeline timeline{};
  Charts charts{};
  std::vector<Arrow> arrows{};
  std::vector<analysis::PathSegment> critical_path{};
};

/// The parts of the path that reach into the window and have rows. It stops once they are too many to draw.
std::vector<analysis::PathSegment> path_in_sight(const analysis::CriticalPath& path, trace::Window window,
                                                 const Timeline& rows);

/// Takes two passes.
class PictureReader {
 public:
  /// Adds the consumers of the first pass.
  explicit PictureReader(scan::Scanner& scanner);

  /// Adds those of the second. `profile` is by name.
  void read_on(const table::Batch& profile);
  const Pictures& finish();

 private:
  scan::Scanner& scanner_;
  Pictures pictures_;
  const Arrows& arrows_;
  const analysis::CriticalPath& path_;
};

}  // namespace otfmill::view
