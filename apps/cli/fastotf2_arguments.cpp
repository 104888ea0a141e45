#include "cli/fastotf2_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/name_matching.hpp"
#include "base/text.hpp"
#include "cli/convert_summary.hpp"
#include "cli/launcher.hpp"
#include "cli/terminal.hpp"
#include "cli/timing_files.hpp"
#include "convert/fastotf2/names.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::cli {
namespace {

constexpr std::array<std::string_view, 6> log_levels = {"NONE", "ERROR", "WARN", "INFO", "DEBUG", "TRACE"};

/// Marks the names that the comma-separated list holds exactly.
std::vector<std::uint8_t> mark_listed(const std::string& list, const std::vector<std::string>& names, const char* noun,
                                      base::Notes& warnings) {
  std::vector<std::uint8_t> marks(names.size());
  for (const std::string& wanted : trace::split_list(list)) {
    bool found = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] != wanted) continue;
      marks[i] = 1;
      found = true;
    }
    if (found) continue;
    const std::string nearest = base::nearest_names(wanted, names);
    warnings.push_back({base::Note::Kind::missing, fmt::format("no {} is named '{}'{}{}", noun, wanted,
                                                               nearest.empty() ? "" : "; the nearest are ", nearest)});
  }
  return marks;
}

}  // namespace

FastOtf2Arguments::FastOtf2Arguments(Command& command) {
  command.option("TRACE", &path_, "", "An OTF2 anchor file, or a folder, tar or zip file that holds one").required();
  command.option("--format", &settings_.options.format, "", "The files' format (default: CSV)")
      .one_of({"csv", "parquet", "arrow"});
  command.option("--outputDir", &settings_.folder, "DIR", "The folder to write to (default: ./)");
  command.option("--metrics", &metrics_, "A,B", "Only these metrics");
  command.option("--processes", &processes_, "A,B", "Only these processes");
  command.flag("--excludeMPI", &exclude_mpi_, "Leave out calls whose name starts with mpi, in any case");
  command.flag("--excludeHIP", &exclude_hip_, "Leave out calls whose name starts with hip, in any case");
  command.flag("--sortCallgraph", &settings_.sort_callgraph, "Order each file's calls by start, end and depth");
  command.option("--strategy", &strategy_, "", "serial is one thread; the others use all CPUs")
      .one_of({"serial", "loc_block", "locgroup_block", "locgroup_dist_block"});
  command.option("--log", &log_, "", "How much to say (default: INFO)").one_of({log_levels.begin(), log_levels.end()});
  command.flag("--timings", &timings_, "Show where the time went, by phase and thread");
  command.option("--timings-csv", &timings_folder_, "DIR", "Write those timings as CSV files");
  command.option("-j,--threads", &settings_.read.threads, "N", "Threads to use (default: one for each CPU)")
      .in_group("Beyond FastOTF2");
  command.flag("--salvage", &open_.salvage, "Use what is sound in a damaged trace").in_group("Beyond FastOTF2");
  command
      .flag("--raw-text", &settings_.options.raw_text,
            "In CSV, put no apostrophe before a name that starts with = + - @")
      .in_group("Beyond FastOTF2");
}

std::string FastOtf2Arguments::strategy() const {
  return strategy_.value_or(ranks_share_a_job() ? "locgroup_dist_block" : "locgroup_block");
}

jobs::ConvertSettings FastOtf2Arguments::settings(const trace::Archive& archive, base::Notes& warnings) const {
  jobs::ConvertSettings settings = settings_;
  if (strategy_ == "serial") settings.read.threads = 1;
  trace::Filter& filter = settings.filter.emplace(archive);
  if (!trace::split_list(processes_).empty()) {
    std::vector<std::string> names;
    for (const trace::Location& location : archive.locations())
      names.push_back(conversion::group_name(archive.locations(), location));
    filter.locations = mark_listed(processes_, names, "process", warnings);
  }
  if (!trace::split_list(metrics_).empty()) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < archive.members().defined().size(); ++index)
      names.push_back(archive.members().name(index));
    filter.members = {mark_listed(metrics_, names, "metric", warnings), false};
  }
  for (std::size_t index = 0; (exclude_mpi_ || exclude_hip_) && index < archive.regions().defined().size(); ++index) {
    const std::string start = base::lower_case(archive.regions().name(index).substr(0, 3));
    settings.visible_regions.defined.push_back(
        (exclude_mpi_ && start == "mpi") || (exclude_hip_ && start == "hip") ? 0 : 1);
  }
  return settings;
}

bool FastOtf2Arguments::logs(std::string_view level) const {
  return std::find(log_levels.begin(), log_levels.end(), level) <=
         std::find(log_levels.begin(), log_levels.end(), log_);
}

void FastOtf2Arguments::report(const jobs::ConvertReport& report, double seconds, std::size_t processes) const {
  const ConvertResult result = report.result();
  if (logs("WARN")) print_warnings(result.warnings);
  if (timings_) write_output(timings_text(report, seconds));
  if (!timings_folder_.empty()) write_timing_files(timings_folder_, {strategy(), path_, processes, seconds}, report);
  for (std::size_t i = 0; logs("DEBUG") && i < report.files.size(); ++i) {
    write_output(fmt::format("Wrote {}.{}: {}\n", report.files[i].name, settings_.options.format,
                             base::counted(report.files[i].rows, "row")));
  }
  if (logs("INFO")) write_output(convert_summary(result, settings_.folder, seconds));
}

}  // namespace otfmill::cli
