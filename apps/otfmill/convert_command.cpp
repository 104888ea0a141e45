#include "base/stopwatch.hpp"
#include "cli/convert_arguments.hpp"
#include "cli/convert_summary.hpp"
#include "cli/progress_bar.hpp"
#include "cli/terminal.hpp"

namespace otfmill::cli {
namespace {

class ConvertCommand final : public Command {
 public:
  ConvertCommand()
      : Command("convert", "Write a trace's tables as Parquet, CSV or Arrow",
                "  otfmill convert run/traces.otf2 -o tables\n"
                "  otfmill convert run -o out --layout fastotf2 --format csv\n"
                "  otfmill convert run -o slice --from 1.5s --to 2s --ranks 0-3 --tables calls,mpi_send") {}

  int run() override {
    const base::Stopwatch watch;
    jobs::ConvertSettings settings = arguments_.settings();
    const trace::Archive archive(arguments_.trace().path(), arguments_.trace().open_options());
    const double opening = watch.seconds();
    settings.read.progress = progress_reporter();
    jobs::ConvertReport report = jobs::convert(archive, settings);
    report.phases.emplace(report.phases.begin(), "Read global definitions", opening);

    const ConvertResult result = report.result();
    print_warnings(result.warnings);
    if (arguments_.timings()) write_output(timings_text(report, watch.seconds()));
    write_output(convert_summary(result, settings.folder, watch.seconds()));
    return 0;
  }

 private:
  ConvertArguments arguments_{*this};
};

const Registration<ConvertCommand> convert_command(10);

}  // namespace
}  // namespace otfmill::cli
