#pragma once

#include <string>
#include <utility>
#include <vector>

#include "convert/tables/table_set.hpp"
#include "jobs/convert_workers.hpp"
#include "otfmill/convert.hpp"
#include "output/file_set.hpp"
#include "output/staging.hpp"

namespace otfmill::jobs {

struct ConvertSettings {
  std::string folder;
  ConvertOptions options;
  ReadOptions read;
  /// If set, this takes the place of `read.selection`.
  std::optional<trace::Filter> filter;
  /// For the `fastotf2` layout: order each location's calls by start, end and depth.
  bool sort_callgraph = false;
  /// The calls of the regions that this does not keep are left out, and add no depth.
  trace::Choice visible_regions;
};

struct ConvertReport {
  scan::ScanReport scan;
  /// By their staged names.
  std::vector<output::WrittenFile> files;
  base::Notes notes;
  /// Names and seconds.
  std::vector<std::pair<std::string, double>> phases;

  [[nodiscard]] ConvertResult result() const;
};

/// The steps of a conversion, for one process or for several that share the work.
class Conversion {
 public:
  /// Checks the settings. Both arguments must outlive this.
  Conversion(const trace::Archive& archive, const ConvertSettings& settings);

  [[nodiscard]] scan::Scanner& scanner() { return scanner_; }

  /// Of all the work. Also refuses an output folder that holds tables, unless they may be replaced.
  [[nodiscard]] scan::ScanPlan plan() const;

  /// Scans the plan, and stages its rows. `share` tells apart the processes that write into one folder.
  std::vector<output::WrittenFile> write_events(const scan::ScanPlan& plan, const std::string& folder,
                                                std::size_t share, const scan::ProgressCallback& progress);
  /// Finishes the scan, and stages this process's part of the tables that match messages.
  void write_matched_tables(const std::string& folder, ConvertReport& report);
  /// Stages the remaining tables, and those that must exist although `report` has no file of them.
  void write_other_tables(const scan::ScanPlan& plan, const std::string& folder, ConvertReport& report);
  void publish(output::StagingFolder& staging, const ConvertReport& report) const;

 private:
  [[nodiscard]] bool is_fastotf2() const { return settings_.options.layout == Layout::fastotf2; }

  const ConvertSettings& settings_;
  const output::FileFormat& format_;
  output::FormatOptions format_options_;
  std::vector<conversion::ChosenTable> tables_;
  Staging staging_;
  scan::Scanner scanner_;
};

ConvertReport convert(const trace::Archive& archive, const ConvertSettings& settings);

}  // namespace otfmill::jobs
