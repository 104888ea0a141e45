#include "analysis/profile/profile.hpp"
#include "cli/profile_arguments.hpp"
#include "cli/result_arguments.hpp"
#include "cli/trace_arguments.hpp"

namespace otfmill::cli {
namespace {

class ProfileCommand final : public Command {
 public:
  ProfileCommand()
      : Command("profile", "Show where the time goes",
                "  otfmill profile run\n"
                "  otfmill profile run --by path --exclude-paradigm mpi\n"
                "  otfmill profile run --bins 100 -o phases.parquet\n"
                "  otfmill profile after --against before") {
    option("--against", &other_, "OTHER", "Compare with this trace of another run");
  }

  int run() override {
    result_.check();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    if (other_) return compare(archive);
    const analysis::Result result = analysis::profile(archive, profile_.options(), trace_.read_options());
    result_.write(result, profile_.text_layout(result.table));
    return 0;
  }

 private:
  [[nodiscard]] int compare(const trace::Archive& archive) const {
    const trace::Archive other(*other_, trace_.open_options());
    const analysis::Result result =
        analysis::compare_profiles(archive, other, profile_.options(), trace_.read_options());
    output::TextLayout layout = profile_.text_layout(result.table);
    layout.sections.clear();
    if (!layout.tree_weight.empty()) layout.tree_weight = "change_ns";
    result_.write(result, layout);
    return 0;
  }

  TraceArguments trace_{*this};
  ProfileArguments profile_{*this};
  ResultArguments result_{*this};
  std::optional<std::string> other_;
};

const Registration<ProfileCommand> profile_command(50);

}  // namespace
}  // namespace otfmill::cli
