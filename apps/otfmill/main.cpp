#include "cli/launcher.hpp"
#include "cli/run_program.hpp"

namespace {

void refuse_a_launcher(const otfmill::cli::Command& command) {
  if (command.name == "record") return;
  otfmill::cli::refuse_several_ranks(
      "start it once, or use otfmill-mpi to share `convert` or an analysis between ranks");
}

}  // namespace

int main(int argc, char** argv) {
  return otfmill::cli::run_program({"otfmill", "Converts, checks, analyses, shows and records OTF2 traces.",
                                    "  otfmill convert run/traces.otf2 -o tables\n"
                                    "  otfmill profile run --ranks 0-3\n"
                                    "  mpirun -n 4 otfmill record -o run -- ./app\n"
                                    "  otfmill convert --help",
                                    otfmill::cli::registered_commands()},
                                   argc, argv, refuse_a_launcher);
}
