// The few findings that matter, as sentences. `otfmill summary` prints them, and the report opens with them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/sections.hpp"

namespace otfmill::analysis {

struct Finding {
  std::string topic;
  std::string text;
  /// The part of the runtime that it is about, from 0 to 1, if it is a loss.
  std::optional<double> share;
  /// The command that shows more: its name, and its options besides the trace and the selection.
  std::string command;
  std::string options{};
  /// The report's section that shows more.
  std::string section{};
};

/// What cannot be trusted comes first, then efficiency, the losses by their share, the largest cost, and energy.
std::vector<Finding> summarise(const scan::Scanner& scanner, const SectionTables::Results& results);

/// With the scanner's trace and selection, as a shell takes it.
std::string command_line(const scan::Scanner& scanner, const Finding& finding);

/// The part of `summarise` that is about the run, and not about the trace.
std::vector<Finding> describe_run(const SectionTables::Results& results, std::int64_t trace_length);

/// Whether `describe_run` reads this table.
bool informs_findings(std::string_view table);

}  // namespace otfmill::analysis
