#include "team_program.hpp"

#include <fmt/format.h>

#include <csignal>
#include <optional>

#include "cli/interruption.hpp"
#include "cli/launcher.hpp"
#include "cli/run_program.hpp"
#include "cli/terminal.hpp"

namespace otfmill::cli {
namespace {

/// Under another MPI's launcher, each rank believes that it is alone.
void require_whole_team(const distributed::Team& team) {
  if (team.size() > 1 || launched_ranks() <= 1) return;
  throw UsageError(fmt::format(
      "started as {} ranks, but MPI sees only one; use the launcher of the MPI that this program was built with, or "
      "give srun the right --mpi",
      launched_ranks()));
}

/// `command` is null if the arguments have yet to be parsed.
int run_together(distributed::Team& team, Program& program, const std::vector<std::string>& arguments,
                 Command* command) {
  const auto parse = [&] {
    if (command == nullptr) command = parse_arguments(program, arguments);
  };
  team.leader_step([&] {
    require_whole_team(team);
    parse();
  });
  const bool showed_help = distributed::broadcast(team, command == nullptr);
  if (showed_help) return 0;
  const std::vector<std::string> leaders_arguments = distributed::broadcast(team, arguments);
  team.step([&] {
    if (arguments != leaders_arguments) throw UsageError("the arguments differ from those of rank 0");
    parse();
  });
  return dynamic_cast<TeamCommand&>(*command).run_on(team);
}

int run_and_finish(distributed::Team& team, const std::function<int()>& work) {
  int status = 0;
  try {
    status = work();
    team.leader_step(flush_output);
  } catch (const distributed::TeamFailure& failure) {
    if (team.leads()) print_error(failure.what());
    status = failure.wrong_usage ? 2 : 1;
  } catch (const std::exception&) {
    // The launcher is ending the job, and says why.
    if (interrupted()) die_of_interruption();
    throw;
  }
  team.finish();
  return status;
}

}  // namespace

int run_team_program(Program program, int argc, char** argv) {
  set_program_name(program.name);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  // It outlives the message of an error that only this rank has.
  std::optional<distributed::Team> team;
  return run_guarded([&] {
    Command* command = nullptr;
    // The help must work on a login node, where MPI may not start.
    if (launched_ranks() <= 1) {
      command = parse_arguments(program, arguments);
      if (command == nullptr) return 0;
    }
    team.emplace(interrupted);
    catch_interruptions();
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A file size limit is then an error like a full disk.
    return run_and_finish(*team, [&] { return run_together(*team, program, arguments, command); });
  });
}

}  // namespace otfmill::cli
