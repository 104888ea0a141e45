// info, check and print.

#include "cli/terminal.hpp"
#include "cli/trace_arguments.hpp"
#include "jobs/json_reports.hpp"
#include "jobs/print.hpp"
#include "trace/warnings.hpp"

namespace otfmill::cli {
namespace {

class InfoCommand final : public Command {
 public:
  InfoCommand()
      : Command("info", "Show what a trace holds",
                "  otfmill info run/traces.otf2\n  otfmill info run --ranks 0 --json") {
    flag("--json", &json_, "Write JSON");
  }

  int run() override {
    const ReadOptions options = trace_.read_options();
    const jobs::Summary summary = jobs::summarise(trace::Archive(trace_.path(), trace_.open_options()), options);
    write_output(json_ ? jobs::summary_json(summary) : jobs::summary_text(summary));
    print_warnings(summary.warnings);
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  bool json_ = false;
};

class CheckCommand final : public Command {
 public:
  CheckCommand()
      : Command("check", "Decode a whole trace, and report damage (exit status 1) and anomalies",
                "  otfmill check run/traces.otf2\n  otfmill check run --strict --json") {
    flag("--json", &json_, "Write JSON");
    flag("--strict", &strict_, "Exit with status 1 for anomalies too");
  }

  int run() override {
    const ReadOptions options = trace_.read_options();
    const trace::Archive archive(trace_.path(), {.salvage = true});
    const jobs::CheckReport report = jobs::check(archive, options);
    write_output(json_ ? jobs::check_json(archive.path(), report) : jobs::check_text(archive, report));
    return !report.findings.damage.empty() || (strict_ && !report.findings.anomalies.empty()) ? 1 : 0;
  }

 private:
  TraceArguments trace_{*this};
  bool json_ = false;
  bool strict_ = false;
};

class PrintCommand final : public Command {
 public:
  PrintCommand()
      : Command("print", "Print a trace's events in time order, or its definitions",
                "  otfmill print run/traces.otf2 --from 1.5s --to 1.6s --ranks 0-1\n  otfmill print run --definitions "
                "| grep ^region") {
    flag("--definitions", &definitions_, "Print the definitions and markers in place of the events");
  }

  int run() override {
    const ReadOptions options = trace_.plain_read_options();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    const trace::Filter filter(archive, options.selection);
    if (definitions_) {
      print_warnings(trace::warnings(archive, jobs::print_definitions(archive, filter, write_output)));
      return 0;
    }
    const trace::Findings met = jobs::print_events(archive, filter, write_output);
    // Most anomalies show only when calls are paired. That takes all events, which a window need not read.
    print_warnings(filter.window.is_whole() ? jobs::check(archive, options).warnings : trace::warnings(archive, met));
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  bool definitions_ = false;
};

const Registration<InfoCommand> info_command(11);
const Registration<CheckCommand> check_command(12);
const Registration<PrintCommand> print_command(13);

}  // namespace
}  // namespace otfmill::cli
