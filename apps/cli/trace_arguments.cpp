#include "cli/trace_arguments.hpp"

#include "cli/progress_bar.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::cli {

TraceArguments::TraceArguments(Command& command, Regions regions) {
  command.option("TRACE", &path_, "", "An OTF2 anchor file, or a folder, tar or zip file that holds one").required();
  command.option("-j,--threads", &read_.threads, "N", "Threads to use (default: one for each CPU)").in_group("Reading");
  command.flag("--salvage", &open_.salvage, "Use what is sound in a damaged trace").in_group("Reading");
  command.option("--memory", &memory_, "SIZE", "Memory for messages and waits (default: 512MB)").in_group("Reading");
  command.option("--scratch", &read_.scratch_folder, "DIR", "Where the rest of them go (default: the temporary folder)")
      .in_group("Reading");
  const auto selects = [&](const char* names, Option::Target target, const char* value_name, const char* help) {
    command.option(names, target, value_name, help)
        .in_group("Selection (a NAME is exact or else a glob, and may be repeated)");
  };
  Selection& selection = read_.selection;
  selects("--from", &from_, "TIME", "The start of the time window, such as 1.5s or 200ms");
  selects("--to", &to_, "TIME", "The end of the time window");
  selects("--ranks", &ranks_, "LIST", "Only these MPI ranks, such as 0-3,8");
  selects("--process", &selection.processes, "NAME", "Only this process");
  selects("--location", &selection.locations, "NAME", "Only this thread or stream, by name or id");
  selects("--metric", &selection.metrics, "NAME", "Only this metric's samples");
  selects("--region", &selection.regions, "NAME", "Only this region's calls");
  selects("--exclude-region", &selection.exclude_regions, "NAME", "Not this region's calls");
  selects("--exclude-paradigm", &selection.exclude_paradigms, "NAME", "Not this paradigm's calls, such as mpi");
  if (regions == Regions::mergeable)
    selects("--merge", &selection.merge, "GLOB", "Count the regions that match as one, named GLOB");
}

ReadOptions TraceArguments::plain_read_options() const {
  ReadOptions options = read_;
  if (memory_) options.memory_bytes = trace::parse_size(*memory_);
  if (from_) options.selection.from_ns = trace::parse_time(*from_);
  if (to_) options.selection.to_ns = trace::parse_time(*to_);
  for (const std::string& list : ranks_) {
    for (const RankRange range : trace::parse_ranks(list)) options.selection.ranks.push_back(range);
  }
  return options;
}

ReadOptions TraceArguments::read_options() const {
  ReadOptions options = plain_read_options();
  options.progress = progress_reporter();
  return options;
}

}  // namespace otfmill::cli
