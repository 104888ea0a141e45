#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cli/trace_arguments.hpp"
#include "jobs/cut/cut.hpp"

namespace otfmill::cli {
namespace {

class CutCommand final : public Command {
 public:
  CutCommand()
      : Command("cut", "Write a part of a trace, or what is sound in it, as a new archive",
                "  otfmill cut run/traces.otf2 -o piece --from 10s --to 11s --ranks 0-15\n  otfmill cut broken -o "
                "repaired --salvage") {
    option("-o,--output", &folder_, "DIR", "The folder for traces.otf2 and its files").required();
    flag("--force", &force_, "Replace the archive that DIR holds");
  }

  int run() override {
    const ReadOptions options = trace_.read_options();
    const jobs::CutReport report =
        jobs::cut(trace::Archive(trace_.path(), trace_.open_options()), folder_, force_, options);
    print_warnings(report.warnings);
    write_output(fmt::format("Wrote {} of {} to {}/traces.otf2\n", base::counted(report.events, "event"),
                             base::counted(report.locations, "location"), base::printable(folder_)));
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  std::string folder_;
  bool force_ = false;
};

const Registration<CutCommand> cut_command(14);

}  // namespace
}  // namespace otfmill::cli
