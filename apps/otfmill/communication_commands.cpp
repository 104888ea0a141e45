#include "analysis/comm/comm.hpp"
#include "analysis/critical_path/critical_path.hpp"
#include "analysis/waits/waits.hpp"
#include "cli/result_arguments.hpp"
#include "cli/trace_arguments.hpp"

namespace otfmill::cli {
namespace {

class CommCommand final : public Command {
 public:
  CommCommand()
      : Command("comm", "Show who sends how much to whom",
                "  otfmill comm run\n"
                "  otfmill comm run --by size --format csv\n"
                "  otfmill comm run --level async") {
    option("--level", &level_, "", "MPI's messages (default), or active messages").one_of({"mpi", "async"});
    option("--by", &by_, "", "Give only this table (default: pair, and in text the others too)")
        .one_of({"pair", "size", "operation", "handler"});
  }

  int run() override {
    result_.check();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    const CommLevel level = level_ == "async" ? CommLevel::async : CommLevel::mpi;
    if (by_) {
      result_.write(analysis::comm(archive, {level, grouping()}, trace_.read_options()));
    } else {
      const analysis::CommOverview overview = analysis::comm_overview(archive, level, trace_.read_options());
      result_.write(overview.by_pair, {}, overview.others);
    }
    return 0;
  }

 private:
  [[nodiscard]] CommBy grouping() const {
    if (by_ == "size") return CommBy::size;
    if (by_ == "operation") return CommBy::operation;
    return by_ == "handler" ? CommBy::handler : CommBy::pair;
  }

  TraceArguments trace_{*this};
  ResultArguments result_{*this};
  std::string level_ = "mpi";
  std::optional<std::string> by_;
};

class WaitsCommand final : public Command {
 public:
  WaitsCommand()
      : Command("waits", "Show who waits for whom in MPI calls",
                "  otfmill waits run\n"
                "  otfmill waits run --ranks 0-3 --from 2s -o waits.csv") {}

  int run() override {
    result_.check();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    result_.write(analysis::waits(archive, trace_.read_options()), {.hidden = {"peer_location"}});
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  ResultArguments result_{*this};
};

class CriticalPathCommand final : public Command {
 public:
  CriticalPathCommand()
      : Command("critical-path", "Show what to speed up so that the run gets shorter",
                "  otfmill critical-path run\n"
                "  otfmill critical-path run --by segment -o path.csv") {
    option("--by", &by_, "", "The path's time in each region (default), or where it runs").one_of({"name", "segment"});
  }

  int run() override {
    result_.check();
    const trace::Archive archive(trace_.path(), trace_.open_options());
    const CriticalPathOptions options{by_ == "segment" ? CriticalPathBy::segment : CriticalPathBy::name};
    result_.write(analysis::critical_path(archive, options, trace_.read_options()));
    return 0;
  }

 private:
  TraceArguments trace_{*this};
  ResultArguments result_{*this};
  std::string by_ = "name";
};

const Registration<CommCommand> comm_command(52);
const Registration<WaitsCommand> waits_command(54);
const Registration<CriticalPathCommand> critical_path_command(56);

}  // namespace
}  // namespace otfmill::cli
