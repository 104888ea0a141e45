#pragma once

// The report's tables and findings, as the analyses give them.

#include <map>
#include <string>
#include <vector>

#include "analysis/critical_path/critical_path.hpp"
#include "analysis/summary/summary.hpp"
#include "view/report/excerpts.hpp"
#include "view/report/flame.hpp"

namespace otfmill::view {

/// The keys of the maps are those that page/data.js lists.
struct Tables {
  std::map<std::string, Excerpt> excerpts;
  std::map<std::string, HeatMap> heat_maps;
  /// Sums over whole tables, by the name of table and column.
  std::map<std::string, double> totals;
  std::vector<analysis::Finding> findings;
  /// By section.
  std::map<std::string, base::Notes> notes;
};

class TableReader {
 public:
  /// Adds the consumers of the first pass.
  explicit TableReader(scan::Scanner& scanner);

  /// Call it after each pass. Returns false if it needs another.
  bool collect() { return sections_.collect(); }
  /// By name. It is there after the first pass.
  [[nodiscard]] const table::Batch& profile() const { return sections_.results.at("profile").table; }
  [[nodiscard]] Tables finish() const;

 private:
  const scan::Scanner& scanner_;
  const Flame& flame_;
  const analysis::CriticalPath& path_;
  analysis::SectionTables sections_;
};

/// Runs all passes.
Tables read_tables(scan::Scanner& scanner);

}  // namespace otfmill::view
