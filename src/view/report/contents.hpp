#pragma once

// All that a report shows, as the scans and the analyses give it.

#include <map>
#include <string>
#include <vector>

#include "analysis/critical_path/critical_path.hpp"
#include "analysis/summary/summary.hpp"
#include "view/arrows.hpp"
#include "view/report/curves.hpp"
#include "view/report/excerpts.hpp"
#include "view/report/timeline.hpp"

namespace otfmill::view {

/// The timeline draws messages, and the critical path, only if they have no more parts than this.
constexpr std::size_t most_overlay_lines = 20'000;

/// The keys of the maps are those that page/data.js lists.
struct Contents {
  const Survey& found;
  Timeline timeline;
  Charts charts;
  std::vector<Arrow> arrows;
  std::vector<analysis::PathSegment> critical_path;
  std::map<std::string, Excerpt> tables;
  std::map<std::string, HeatMap> heat_maps;
  /// Sums over whole tables, by the name of table and column.
  std::map<std::string, double> totals;
  std::vector<analysis::Finding> findings;
  /// By section.
  std::map<std::string, base::Notes> notes;
};

/// Takes two passes.
Contents read_contents(scan::Scanner& scanner);

}  // namespace otfmill::view
