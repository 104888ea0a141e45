#include "base/stopwatch.hpp"
#include "cli/fastotf2_arguments.hpp"
#include "cli/launcher.hpp"
#include "cli/progress_bar.hpp"
#include "cli/run_program.hpp"

namespace otfmill::cli {
namespace {

class FastOtf2Command final : public Command {
 public:
  FastOtf2Command()
      : Command("", "Writes a trace's calls and metric samples as FastOTF2's files. Part of otfmill.",
                "  FastOTF2Converter run/traces.otf2 --outputDir=out\n"
                "  FastOTF2Converter run/traces.otf2 --format=PARQUET --excludeMPI --processes='MPI Rank 0'") {}

  int run() override {
    const base::Stopwatch watch;
    const trace::Archive archive(arguments_.path(), arguments_.open_options());
    const double opening = watch.seconds();
    base::Notes warnings;
    jobs::ConvertSettings settings = arguments_.settings(archive, warnings);
    settings.read.progress = progress_reporter(arguments_.logs("INFO"));
    jobs::ConvertReport report = jobs::convert(archive, settings);
    report.phases.emplace(report.phases.begin(), "Read global definitions", opening);
    base::append(report.notes, warnings);
    arguments_.report(report, watch.seconds());
    return 0;
  }

  /// Returns only if this process is to do the job alone.
  void consider_launcher(char** argv) const {
    if (arguments_.strategy() == "locgroup_dist_block" && launched_ranks() > 1)
      become_sibling("FastOTF2Converter-mpi", argv);
    refuse_several_ranks("to share it between them, leave out --strategy or give --strategy=locgroup_dist_block");
  }

 private:
  FastOtf2Arguments arguments_{*this};
};

const Registration<FastOtf2Command> fastotf2_command(0);

}  // namespace
}  // namespace otfmill::cli

int main(int argc, char** argv) {
  namespace cli = otfmill::cli;
  return cli::run_program(
      {.name = "FastOTF2Converter", .commands = cli::registered_commands()}, argc, argv,
      [&](const cli::Command& command) { dynamic_cast<const cli::FastOtf2Command&>(command).consider_launcher(argv); });
}
