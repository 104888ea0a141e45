#include "base/stopwatch.hpp"
#include "cli/fastotf2_arguments.hpp"
#include "cli/progress_bar.hpp"
#include "distributed/convert.hpp"
#include "distributed/reading.hpp"
#include "team_program.hpp"

namespace otfmill::cli {
namespace {

class TeamFastOtf2Command final : public TeamCommand {
 public:
  TeamFastOtf2Command()
      : TeamCommand("", "FastOTF2Converter, with the trace's processes shared between MPI ranks. Part of otfmill.",
                    "  mpirun -n 8 FastOTF2Converter-mpi run/traces.otf2 --outputDir=out") {}

  int run() override {
    const base::Stopwatch watch;
    const auto archive = distributed::open_archive(team(), arguments_.path(), arguments_.open_options());
    const double opening = watch.seconds();
    base::Notes warnings;
    jobs::ConvertSettings settings;
    team().step([&] { settings = arguments_.settings(*archive, warnings); });
    settings.read.progress = progress_reporter(arguments_.logs("INFO"));
    jobs::ConvertReport report = distributed::convert(team(), *archive, settings).conversion;
    report.phases.emplace(report.phases.begin(), "Read global definitions", opening);
    base::append(report.notes, warnings);
    team().leader_step([&] { arguments_.report(report, watch.seconds(), team().size()); });
    return 0;
  }

 private:
  FastOtf2Arguments arguments_{*this};
};

const Registration<TeamFastOtf2Command> fastotf2_command(0);

}  // namespace
}  // namespace otfmill::cli

int main(int argc, char** argv) {
  return otfmill::cli::run_team_program({.name = "FastOTF2Converter", .commands = otfmill::cli::registered_commands()},
                                        argc, argv);
}
