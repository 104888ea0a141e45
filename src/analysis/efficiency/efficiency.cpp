// How well a run uses its processes and threads, by the POP model. docs/efficiency.md has the definitions.

#include <fmt/format.h>

#include "analysis/declaration.hpp"
#include "analysis/efficiency/ideal_run.hpp"
#include "base/text.hpp"
#include "base/wide_sum.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

using table::column;
using table::only_if;
using table::time_column;

enum class EfficiencyBy : std::uint8_t { run, process };

/// Of the selected CPU threads of one process, in the run.
struct ProcessTimes {
  const trace::Location* main_thread = nullptr;
  std::int64_t work = 0;
  std::int64_t ideal_end = 0;
  std::int64_t threads = 0;
  std::int64_t threads_in_mpi = 0;
  base::Int128 useful = 0;
  base::Int128 in_mpi = 0;
  base::Int128 in_barriers = 0;
};

/// The leader has them once they are done.
class RunTimes {
 public:
  explicit RunTimes(scan::Scanner& scanner)
      : matcher(scanner.shared<match::Matcher>().want({.threads = true})), scanner_(scanner), replay_(scanner) {
    scanner.add<scan::AfterPass>([this, &scanner] {
      const auto by_rank = scanner.crew().gather(matcher.thread_times);
      std::vector<match::ThreadTimes> by_location;
      if (!by_rank.empty()) by_location = by_rank[0];
      for (std::uint32_t process = 0; by_rank.size() > 1 && process < matcher.main_threads().size(); ++process) {
        const auto& of_owner = by_rank[matcher.owner_of(process)];
        for (const trace::Location* location : scanner.archive().locations().processes()[process].locations)
          by_location[location->index] = of_owner[location->index];
      }
      const auto take = [this, by_location](IdealRun run) {
        ideal = std::move(run);
        const std::vector<bool> is_left_out = scanner_.damaged_processes();
        for (std::uint32_t process = 0; !by_location.empty() && process < is_left_out.size(); ++process) {
          if (!is_left_out[process]) add(process, by_location);
        }
        find_lacking_peers();
      };
      is_done_ = &replay_.defer(take);
    });
  }

  [[nodiscard]] bool is_done() const { return *is_done_; }
  [[nodiscard]] bool has_run() const { return !processes.empty() && matcher.run().length() > 0; }

  const match::Matcher& matcher;
  IdealRun ideal;
  std::vector<ProcessTimes> processes;
  std::uint64_t absent = 0;
  /// Whether any thread, selected or not, shows the time that it loses.
  bool shows_mpi = false;
  bool shows_threading = false;
  /// Whether some rank is not selected.
  bool has_unselected_peers = false;
  /// Whether some rank lacks events of the run, so that waiting for it cannot be seen.
  bool has_lost_peers = false;

 private:
  void find_lacking_peers() {
    const trace::Findings& found = scanner_.report().findings;
    for (const trace::Location& location : scanner_.archive().locations()) {
      if (!location.rank) continue;
      const std::uint32_t main_thread = matcher.main_threads()[location.process];
      if (main_thread != match::no_index && main_thread != location.index) continue;
      const auto sound = found.sound_until.find(location.id);
      has_lost_peers |=
          main_thread == match::no_index || (sound != found.sound_until.end() && sound->second < matcher.run().to);
      has_unselected_peers |= scanner_.filter().locations[location.index] == 0;
    }
  }

  void add(std::uint32_t process, const std::vector<match::ThreadTimes>& by_location) {
    ProcessTimes sums;
    bool is_selected = false;
    for (const trace::Location* thread : scanner_.archive().locations().processes()[process].locations) {
      if (thread->type == LocationType::accelerator_stream || thread->type == LocationType::metric) continue;
      const auto [alive, in_mpi, in_barriers, idle] = by_location[thread->index];
      const match::LocationFacts& facts = matcher.facts()[thread->index];
      shows_mpi |= in_mpi > 0 || facts.uses_mpi || facts.init_end;
      shows_threading |= in_barriers > 0 || idle > 0;
      if (scanner_.filter().locations[thread->index] == 0) continue;
      is_selected = true;
      if (!facts.span) continue;
      if (sums.threads++ == 0) {
        sums.main_thread = thread;
        sums.work = alive - in_mpi;
        sums.ideal_end = sums.work + ideal.delays[thread->index];
      }
      sums.threads_in_mpi += facts.uses_mpi ? 1 : 0;
      sums.useful += std::max<std::int64_t>(alive - in_mpi - in_barriers - idle, 0);
      sums.in_mpi += in_mpi;
      sums.in_barriers += in_barriers;
    }
    if (sums.threads > 0) processes.push_back(sums);
    absent += is_selected && sums.threads == 0 ? 1 : 0;
  }

  const scan::Scanner& scanner_;
  IdealReplay replay_;
  const bool* is_done_ = nullptr;
};

table::SchemaPtr run_schema(bool compares) {
  using enum ColumnType;
  const auto factor = [](const char* name, const char* title, const char* doc) {
    return column(name, float64, doc).or_null().in(table::Unit::fraction).titled(title);
  };
  const table::InText if_compared = compares ? table::InText::shown : table::InText::hidden;
  return table::make_schema(
      {.name = "efficiency",
       .doc = "How well each run uses its processes and threads.",
       .columns = {column("run", text, "The trace's path."), column("processes", int64, "Those with events."),
                   column("threads", int64, "Their CPU threads."),
                   time_column("runtime_ns", "Between MPI_Init and MPI_Finalize.").titled("Runtime"),
                   factor("global_efficiency", "", "parallel_efficiency × computation_scaling.").as(if_compared),
                   factor("computation_scaling", "", "The first run's useful time / this run's.").as(if_compared),
                   factor("parallel_efficiency", "Parallel efficiency", "Useful time / (threads × runtime)."),
                   factor("load_balance", "Load balance", "Mean work / largest work."),
                   factor("communication_efficiency", "Communication", "Largest work / runtime."),
                   factor("serialisation_efficiency", "Serialisation", "Largest work / ideal runtime."),
                   factor("transfer_efficiency", "Transfer", "Ideal runtime / runtime."),
                   factor("thread_efficiency", "Threads", "What threads add to the losses of the main threads."),
                   time_column("ideal_runtime_ns", "If MPI calls took no time but to wait for peers.").or_null(),
                   time_column("useful_ns", "All threads' time outside MPI, barriers and idling.").or_null()},
       .weight = "runtime_ns",
       .text_form = table::TextForm::columns});
}

template <class Part, class Whole>
std::optional<double> ratio(bool is_known, Part part, Whole whole) {
  return only_if(is_known && whole > 0, static_cast<double>(part) / static_cast<double>(whole));
}

base::Notes notes_on(const RunTimes& times) {
  base::Notes notes = times.matcher.notes;
  const auto assume = [&](std::string text) { notes.push_back({NoteKind::assumption, std::move(text)}); };
  const auto any = [&](auto holds) { return std::ranges::any_of(times.processes, holds); };
  if (times.absent > 0)
    assume(fmt::format("Processes without events are left out: {}.", base::with_separators(times.absent)));
  if (!times.shows_mpi && !times.shows_threading) {
    assume("The trace shows no MPI calls and no thread barriers, so work cannot be told from waiting.");
    return notes;
  }
  if (!times.shows_mpi && times.processes.size() > 1)
    assume("The trace shows no MPI calls, so what processes lose by waiting for each other is not known.");
  if (times.has_lost_peers)
    assume("Some ranks lack events, so waiting for them cannot be told from transfer or serialisation.");
  else if (times.has_unselected_peers)
    assume("Waiting for ranks that are not selected counts as communication, and cannot be told from serialisation.");
  else if (times.shows_mpi && times.ideal.dependencies == 0 && times.processes.size() > 1)
    assume("The run has no matched message or collective, so transfer cannot be told from serialisation.");
  if (!times.shows_threading && any([](const ProcessTimes& one) { return one.threads > 1; }))
    assume("The trace shows no thread barriers: between its first and last event, a thread counts as working.");
  if (any([](const ProcessTimes& one) { return one.threads_in_mpi > 1; }))
    assume("Several threads of a process call MPI. The ideal run does not follow how they wait for each other.");
  return notes;
}

void add_run_row(const trace::Archive& archive, const RunTimes& times, table::Batch& rows) {
  const std::int64_t runtime = times.matcher.run().length();
  std::int64_t threads = 0;
  std::int64_t most_work = 0;
  std::int64_t ideal = 0;
  base::Int128 work = 0;
  base::Int128 useful = 0;
  for (const ProcessTimes& process : times.processes) {
    threads += process.threads;
    most_work = std::max(most_work, process.work);
    ideal = std::max(ideal, std::min(process.ideal_end, runtime));
    work += process.work;
    useful += process.useful;
  }
  const auto processes = static_cast<base::Int128>(times.processes.size());
  const bool knows_useful = times.shows_mpi || times.shows_threading;
  const bool knows_work = times.shows_mpi || (knows_useful && processes == 1);
  const bool knows_ideal = knows_work && !times.has_lost_peers && (times.ideal.dependencies > 0 || processes == 1);
  const std::optional<double> parallel = ratio(knows_useful, useful, base::Int128{threads} * runtime);
  rows.add_row(archive.path(), times.processes.size(), threads, runtime, parallel, only_if(knows_useful, 1.0), parallel,
               ratio(knows_work, work, processes * most_work), ratio(knows_work, most_work, runtime),
               ratio(knows_ideal && !times.has_unselected_peers, most_work, ideal), ratio(knows_ideal, ideal, runtime),
               ratio(knows_work, useful * processes, work * threads), only_if(knows_ideal, ideal),
               only_if(knows_useful, base::saturated(useful)));
}

table::Batch process_rows(const trace::Locations& locations, const RunTimes& times) {
  using enum ColumnType;
  table::Batch rows(table::make_schema(
      {.name = "efficiency_by_process",
       .doc = "What each process does with the runtime.",
       .columns = {table::rank_column("rank", "In MPI_COMM_WORLD.").titled("Rank"),
                   column("process", text, "The process's name.").titled("Process"),
                   time_column("work_ns", "Its main thread's time outside MPI.").titled("Work"),
                   column("threads", int64, "Its CPU threads.").titled("Threads"),
                   time_column("useful_ns", "Their time outside MPI, barriers and idling.").titled("Useful"),
                   time_column("mpi_ns", "Their time in MPI.").titled("In MPI"),
                   time_column("barrier_ns", "Their time in thread barriers.").titled("In barriers"),
                   time_column("idle_ns", "The rest of threads × runtime.").titled("Idle")},
       .weight = "work_ns"}));
  if (!times.has_run() || (!times.shows_mpi && !times.shows_threading)) return rows;
  std::vector<ProcessTimes> processes = times.processes;
  std::ranges::stable_sort(processes, std::greater(), &ProcessTimes::work);
  for (const ProcessTimes& one : processes) {
    const base::Int128 whole = base::Int128{one.threads} * times.matcher.run().length();
    rows.add_row(one.main_thread->rank, locations.process_label(*one.main_thread), one.work, one.threads,
                 base::saturated(one.useful), base::saturated(one.in_mpi), base::saturated(one.in_barriers),
                 base::saturated(std::max<base::Int128>(whole - one.useful - one.in_mpi - one.in_barriers, 0)));
  }
  return rows;
}

Start configure_efficiency(const Arguments& arguments) {
  const auto by = arguments.choice<EfficiencyBy>("by");
  if (by == EfficiencyBy::process && arguments.has("runs")) throw UsageError("--by process takes one trace");
  return [by](scan::Scanner& scanner) -> Step {
    return [&scanner, by, &times = scanner.shared<RunTimes>()]() -> std::optional<Result> {
      if (!times.is_done()) return std::nullopt;
      const base::Notes notes = times.has_run() ? notes_on(times) : base::Notes();
      if (by == EfficiencyBy::process) return Result{process_rows(scanner.archive().locations(), times), notes};
      Result result{table::Batch(run_schema(false)), notes};
      if (times.has_run()) add_run_row(scanner.archive(), times, result.table);
      return result;
    };
  };
}

Result scale_runs(std::span<const Run> runs, const Arguments& arguments) {
  const auto useful_time = [&](const Run& run) {
    const table::Batch& row = run.result.table;
    if (row.rows() == 0) throw Error(run.path + ": the selection has no runtime to compare");
    const std::int64_t threads = arguments.has("weak") ? row["threads"].integer(0) : 1;
    return static_cast<double>(row["useful_ns"].integer(0)) / static_cast<double>(threads);
  };
  Result result{table::Batch(run_schema(true))};
  for (const Run& run : runs) {
    const std::optional<double> scaling = ratio(useful_time(runs[0]) > 0, useful_time(runs[0]), useful_time(run));
    const table::Batch& own = run.result.table;
    for (std::size_t index = 0; index < own.columns.size(); ++index) {
      const std::string& name = own.schema->columns[index].name;
      if (name == "run")
        result.table.add(index, run.path);
      else if (name == "computation_scaling")
        result.table.add(index, scaling);
      else if (name == "global_efficiency")
        result.table.add(index, only_if(scaling.has_value(), scaling.value_or(0) * own["parallel_efficiency"].real(0)));
      else
        result.table.columns[index].add_or_null(own.columns[index].cells[0], !own.columns[index].is_null(0));
    }
  }
  return result;
}

bool can_show_losses(const trace::Archive& archive) {
  const match::Roles roles(archive.regions());
  return std::ranges::any_of(roles.defined(),
                             [](match::Role role) { return is_mpi(role) || role == match::Role::thread_barrier; });
}

}  // namespace

Declaration declare_efficiency() {
  using enum Option::Kind;
  return {.name = "efficiency",
          .summary = "Show how well runs use their processes and threads, and how they scale",
          .examples = {"run", "run --by process", "ranks4 ranks16 ranks64", "small large --weak -o scaling.csv"},
          .options = {{"runs", traces, "More runs, whose scaling is measured against the first", "RUN"},
                      {"weak", flag, "The problem grows with the runs: compare the useful time of each thread"},
                      {"by", value, "What to have a row for (default: run)", "", {"run", "process"}}},
          .configure = configure_efficiency,
          .sections = {{"efficiency",
                        "Efficiency",
                        "Parallel efficiency is load balance × communication × threads, and communication is "
                        "serialisation × transfer. Work is a main thread's time outside MPI.",
                        {{"efficiency"}, {"efficiency_by_process", "By process", {{"by", {"process"}}}}},
                        can_show_losses}},
          .combine = scale_runs};
}

}  // namespace otfmill::analysis
