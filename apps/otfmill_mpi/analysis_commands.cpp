#include "cli/analysis_arguments.hpp"
#include "distributed/reading.hpp"
#include "team_program.hpp"

namespace otfmill::cli {
namespace {

class TeamAnalysisCommand final : public TeamCommand {
 public:
  explicit TeamAnalysisCommand(const analysis::Declaration& declaration)
      : TeamCommand(declaration.name, declaration.summary, ""), given_(*this, declaration, "srun otfmill-mpi") {}

  int run() override {
    const analysis::Declaration& declaration = given_.declaration;
    std::optional<analysis::Arguments> arguments;
    ReadOptions read;
    team().step([&] {
      arguments = given_.checked();
      read = given_.trace.read_options();
    });
    std::vector<std::string> paths = declaration.other_traces(*arguments);
    paths.insert(paths.begin(), given_.trace.path());
    std::vector<analysis::Run> runs;
    for (const std::string& path : paths) {
      const auto archive = distributed::open_archive(team(), path, given_.trace.open_options());
      if (auto result = distributed::run(team(), declaration.configure(*arguments), *archive, read))
        runs.push_back({archive->path(), std::move(*result)});
    }
    int status = 0;
    team().leader_step([&] { status = given_.result.write(declaration.conclude(std::move(runs), *arguments)); });
    return status;
  }

 private:
  AnalysisArguments given_;
};

const AnalysisRegistration<TeamAnalysisCommand> analysis_commands;

}  // namespace
}  // namespace otfmill::cli
