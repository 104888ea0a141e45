#include "cli/profile_arguments.hpp"
#include "cli/result_arguments.hpp"
#include "cli/trace_arguments.hpp"
#include "distributed/profile.hpp"
#include "distributed/reading.hpp"
#include "team_program.hpp"

namespace otfmill::cli {
namespace {

class TeamProfileCommand final : public TeamCommand {
 public:
  TeamProfileCommand()
      : TeamCommand("profile", "Show where the time goes",
                    "  mpirun -n 8 otfmill-mpi profile run\n"
                    "  srun otfmill-mpi profile run --by process -o profile.parquet") {}

  int run() override {
    ReadOptions read;
    team().step([&] {
      result_.check();
      read = trace_.read_options();
    });
    const auto archive = distributed::open_archive(team(), trace_.path(), trace_.open_options());
    const auto result = distributed::profile(team(), *archive, profile_.options(), read);
    team().step([&] {
      if (result) result_.write(*result, profile_.text_layout(result->table));
    });
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  ProfileArguments profile_{*this};
  ResultArguments result_{*this};
};

const Registration<TeamProfileCommand> profile_command(20);

}  // namespace
}  // namespace otfmill::cli
