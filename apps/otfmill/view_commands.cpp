#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cli/trace_arguments.hpp"
#include "output/staging.hpp"
#include "trace/selection_text.hpp"
#include "view/export/export.hpp"
#include "view/report/report.hpp"

namespace otfmill::cli {
namespace {

std::string written_text(const std::string& path, std::uint64_t bytes) {
  return fmt::format("{} ({})", base::printable(path), base::size_text(static_cast<double>(bytes)));
}

class ReportCommand final : public Command {
 public:
  ReportCommand()
      : Command("report", "Show a trace and its analyses in one HTML file",
                "  otfmill report run/traces.otf2 -o report.html\n"
                "  otfmill report run -o step.html --from 1.5s --to 1.6s --ranks 0-3") {
    option("-o,--output", &path_, "FILE", "The HTML file to write").required();
  }

  int run() override {
    const ReadOptions read = trace_.read_options();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    output::StagedFile file(path_);
    const view::Report report = view::make_report(archive, read);
    file.append(report.html);
    file.commit();
    print_warnings(report.warnings);
    if (!file.is_standard_output()) write_output(fmt::format("Wrote {}\n", written_text(path_, report.html.size())));
    return 0;
  }

 private:
  TraceArguments trace_{*this, TraceArguments::Regions::mergeable};
  std::string path_;
};

class ExportCommand final : public Command {
 public:
  ExportCommand()
      : Command("export", "Write a trace for Perfetto or Chrome's trace viewer",
                "  otfmill export run/traces.otf2 -o run.pftrace\n"
                "  otfmill export run -o run.json --min-duration 10us --ranks 0-3") {
    option("-o,--output", &path_, "FILE", "FILE.pftrace for Perfetto's protobuf, or FILE.json for Chrome's").required();
    option("--format", &format_, "FORMAT", "The format, whatever the file's name").one_of({"pftrace", "json"});
    option("--min-duration", &min_duration_, "TIME", "Leave out shorter calls and their messages, such as 10us");
    flag("--no-counters", &no_counters_, "Leave out sensors and counters");
    flag("--no-flows", &no_flows_, "Leave out the arrows of messages");
    flag("--no-attributes", &no_attributes_, "Leave out the attributes of calls");
    flag("--no-copies", &no_copies_, "Leave out the copies from, to and within devices");
  }

  int run() override {
    const view::ExportOptions options{view::export_format(path_, format_),
                                      trace::parse_time(min_duration_),
                                      !no_counters_,
                                      !no_flows_,
                                      !no_attributes_,
                                      !no_copies_};
    const ReadOptions read = trace_.read_options();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    output::StagedFile file(path_);
    view::ExportSummary summary =
        view::export_trace(archive, options, read, [&](std::string_view bytes) { file.append(bytes); });
    file.commit();

    if (summary.too_large_for_a_browser()) {
      summary.notes.push_back(
          {base::Note::Kind::remark,
           path_ + " is probably too large for a browser; shrink it with --min-duration, --from and --to, "
                   "--ranks, --exclude-region, --no-counters or --no-flows"});
    }
    print_warnings(summary.notes);
    if (file.is_standard_output()) return 0;
    write_output(fmt::format("Wrote {}, {} and {} to {}\n", base::counted(summary.slices, "slice"),
                             base::counted(summary.samples, "counter sample"), base::counted(summary.flows, "flow"),
                             written_text(path_, summary.bytes)));
    return 0;
  }

 private:
  TraceArguments trace_{*this, TraceArguments::Regions::mergeable};
  std::string path_;
  std::string format_;
  std::string min_duration_ = "0";
  bool no_counters_ = false;
  bool no_flows_ = false;
  bool no_attributes_ = false;
  bool no_copies_ = false;
};

const Registration<ReportCommand> report_command(70);
const Registration<ExportCommand> export_command(71);

}  // namespace
}  // namespace otfmill::cli
