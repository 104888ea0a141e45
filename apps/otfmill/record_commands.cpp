#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "otfmill/error.hpp"
#include "record/launch.hpp"
#include "record/launcher.hpp"
#include "record/options.hpp"
#include "record/recover.hpp"

namespace otfmill::cli {
namespace {

class RecordCommand : public Command {
 public:
  RecordCommand()
      : Command("record", "Record an MPI program, under mpirun or srun",
                "  mpirun -n 4 otfmill record -o run -- ./app --size 100\n"
                "  srun otfmill record -o run --force --fold-polls --exclude datatype -- ./app") {
    for (std::size_t i = 0; i < record::setting::all.size(); ++i) {
      const record::Setting& setting = record::setting::all[i];
      const std::string names = setting.flag == std::string_view("--output") ? "-o,--output" : setting.flag;
      const std::string help = fmt::format("{} [{}]", setting.help, setting.variable);
      if (setting.value_name != nullptr) {
        option(names, &given_[i].value, setting.value_name, help);
      } else {
        flag(names, &given_[i].on, help);
      }
    }
    trailing = &command_;
  }

  int run() override {
    try {
      become_program();
    } catch (const std::exception&) {
      record::let_first_rank_fail_first();
      throw;
    }
  }

 private:
  [[noreturn]] void become_program() {
    if (command_.empty()) throw UsageError("give the program after --, as in: otfmill record -o DIR -- ./app");
    for (std::size_t i = 0; i < given_.size(); ++i) {
      const std::optional<std::string> value = given_[i].on ? "1" : given_[i].value;
      // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
      if (value) ::setenv(record::setting::all[i].variable, value->c_str(), 1);
    }
    const record::Launch prepared = record::prepare_launch(command_.front());
    if (prepared.guessed && record::is_first_launched_rank()) {
      print_warnings(
          std::array{fmt::format("{} links no MPI, so there is a trace only if it loads or starts {}; "
                                 "--mpi-library confirms or changes that",
                                 command_.front(), prepared.mpi)});
    }
    record::launch(prepared, command_);
  }

  struct Given {
    std::optional<std::string> value;
    bool on = false;
  };
  std::array<Given, record::setting::all.size()> given_;
  std::vector<std::string> command_;
};

std::string describe(const record::RecoveredRecording::Position& position) {
  using Event = record::LastContext::Event;
  const char* const verb = position.last_event == Event::enter   ? "was in"
                           : position.last_event == Event::leave ? "had just left"
                                                                 : "was last sampled in";
  const std::string thread = position.thread == 0 ? "" : fmt::format(", thread {},", position.thread);
  std::string text;
  for (const record::CodePlace& place : position.stack) {
    text += text.empty() ? fmt::format("rank {}{} {} ", position.rank, thread, verb) : "  from ";
    text += base::printable(place.function);
    if (!place.position.file.empty())
      text += fmt::format(" at {}:{}", base::printable(place.position.file), place.position.line);
    text += "\n";
  }
  return text;
}

class RecoverCommand : public Command {
 public:
  RecoverCommand() : Command("recover", "Finish the trace of a recorded run that died", "  otfmill recover run") {
    option("DIR", &paths_.directory, "", "The folder that was given to `record -o`").required();
  }

  int run() override {
    const record::RecoveredRecording recovered = record::recover(paths_);
    print_warnings(recovered.warnings);
    write_output(fmt::format("{}: {} events of {} ranks\n", base::printable(paths_.archive().anchor()),
                             recovered.events, recovered.ranks));
    for (const record::RecoveredRecording::Position& position : recovered.positions) write_output(describe(position));
    return 0;
  }

 private:
  record::RecordingPaths paths_;
};

const Registration<RecordCommand> record_command(80);
const Registration<RecoverCommand> recover_command(81);

}  // namespace
}  // namespace otfmill::cli
