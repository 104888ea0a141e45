#include "cli/analysis_arguments.hpp"

namespace otfmill::cli {
namespace {

class AnalysisCommand final : public Command {
 public:
  explicit AnalysisCommand(const analysis::Declaration& declaration)
      : Command(declaration.name, declaration.summary, ""), given_(*this, declaration, "otfmill") {}

  int run() override {
    const analysis::Arguments arguments = given_.checked();
    const trace::Archive archive(given_.trace.path(), given_.trace.open_options());
    return given_.result.write(given_.declaration.analyse(archive, arguments, given_.trace.read_options()));
  }

 private:
  AnalysisArguments given_;
};

const AnalysisRegistration<AnalysisCommand> analysis_commands;

}  // namespace
}  // namespace otfmill::cli
