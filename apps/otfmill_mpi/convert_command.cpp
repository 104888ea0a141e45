#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cli/convert_arguments.hpp"
#include "cli/convert_summary.hpp"
#include "cli/progress_bar.hpp"
#include "cli/terminal.hpp"
#include "distributed/convert.hpp"
#include "distributed/reading.hpp"
#include "team_program.hpp"

namespace otfmill::cli {
namespace {

std::string shares_text(const distributed::TeamReport& report) {
  std::vector<unsigned> threads(report.shares.size());
  for (const scan::ThreadTiming& thread : report.conversion.scan.threads) ++threads[thread.process];
  std::string text = fmt::format("{:<7}{:>8}{:>11}{:>20}\n", "Rank", "Threads", "Locations", "Bytes");
  for (std::size_t rank = 0; rank < report.shares.size(); ++rank) {
    const distributed::ShareSize& share = report.shares[rank];
    text += fmt::format("{:<7}{:>8}{:>11}{:>20}\n", rank, threads[rank], base::with_separators(share.locations),
                        base::with_separators(share.bytes));
  }
  return text + "\n";
}

class TeamConvertCommand final : public TeamCommand {
 public:
  TeamConvertCommand()
      : TeamCommand("convert", "Write a trace's tables as Parquet, CSV or Arrow",
                    "  mpirun -n 8 otfmill-mpi convert run/traces.otf2 -o tables\n"
                    "  srun otfmill-mpi convert run -o out --layout fastotf2 --format csv") {}

  int run() override {
    const base::Stopwatch watch;
    jobs::ConvertSettings settings;
    team().step([&] { settings = arguments_.settings(); });
    const auto archive =
        distributed::open_archive(team(), arguments_.trace().path(), arguments_.trace().open_options());
    const double opening = watch.seconds();
    settings.read.progress = progress_reporter();
    distributed::TeamReport report = distributed::convert(team(), *archive, settings);
    team().leader_step([&] {
      report.conversion.phases.emplace(report.conversion.phases.begin(), "Read global definitions", opening);
      const ConvertResult result = report.conversion.result();
      print_warnings(result.warnings);
      if (arguments_.timings()) write_output(timings_text(report.conversion, watch.seconds()) + shares_text(report));
      write_output(convert_summary(result, settings.folder, watch.seconds()));
    });
    return 0;
  }

 private:
  ConvertArguments arguments_{*this};
};

const Registration<TeamConvertCommand> convert_command(10);

}  // namespace
}  // namespace otfmill::cli
