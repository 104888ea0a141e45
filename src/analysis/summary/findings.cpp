// Each function here reads the tables of some analyses, and says what they show if that is worth saying.
#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "analysis/energy/energy.hpp"
#include "analysis/kept_names.hpp"
#include "analysis/summary/summary.hpp"
#include "analysis/waits/choice.hpp"
#include "base/names_shown.hpp"
#include "base/sorted_entries.hpp"
#include "base/text.hpp"
#include "match/roles.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::analysis {
namespace {

using base::duration_text;
using Results = SectionTables::Results;

/// A smaller loss is not worth a sentence.
constexpr double least_share = 0.01;
/// A cause in the program is named before a larger one inside MPI only if it has this part of all waiting.
constexpr double least_cause = 0.1;
/// A factor of efficiency above this is not named as weak.
constexpr double good_factor = 0.9;
/// A load balance below this is named beside a weaker factor. Ranks that share cores reach 80% by chance.
constexpr double poor_balance = 2.0 / 3;

constexpr std::array<std::string_view, 9> tables_read{"profile",     "efficiency",    "efficiency_by_process",
                                                      "wait_causes", "critical_path", "gpu_devices",
                                                      "io_files",    "device_waits",  "energy"};

/// A table's cells by the names of their columns. A table that was not made has no rows.
class NamedCells {
 public:
  NamedCells(const Results& results, std::string_view name) {
    if (const auto found = results.find(name); found != results.end()) table_ = &found->second.table;
  }

  [[nodiscard]] std::size_t rows() const { return table_ != nullptr ? table_->rows() : 0; }
  [[nodiscard]] bool has(std::string_view column, std::size_t row = 0) const {
    return row < rows() && !(*table_)[column].is_null(row);
  }
  /// 0 for a null.
  [[nodiscard]] double number(std::string_view column, std::size_t row = 0) const {
    return row < rows() ? number(index_of(column), row) : 0;
  }
  [[nodiscard]] std::string_view text(std::string_view column, std::size_t row = 0) const {
    return row < rows() ? text(index_of(column), row) : "";
  }
  [[nodiscard]] double sum(std::string_view column) const {
    double total = 0;
    for (std::size_t row = 0, index = index_of(column); row < rows(); ++row) total += number(index, row);
    return total;
  }
  /// Gives `number` for a row, without a search for the column.
  [[nodiscard]] auto numbers(std::string_view column) const {
    return [this, index = index_of(column)](std::size_t row) { return number(index, row); };
  }
  /// The sums of `value(row)` for each text of the column, the largest first.
  template <class Value>
  [[nodiscard]] auto sums_by(std::string_view column, Value value) const {
    std::unordered_map<std::string_view, double> sums;
    for (std::size_t row = 0, index = index_of(column); row < rows(); ++row) sums[text(index, row)] += value(row);
    return base::largest_first(std::move(sums), std::identity());
  }

 private:
  [[nodiscard]] std::size_t index_of(std::string_view column) const {
    return table_ != nullptr ? table_->schema->index_of(column) : 0;
  }
  [[nodiscard]] double number(std::size_t column, std::size_t row) const {
    const table::Cells& cells = table_->columns[column];
    if (cells.is_null(row)) return 0;
    const bool is_real = table_->schema->columns[column].type == ColumnType::float64;
    return is_real ? cells.real(row) : static_cast<double>(cells.integer(row));
  }
  [[nodiscard]] std::string_view text(std::size_t column, std::size_t row) const {
    return table_->columns[column].is_null(row) ? "" : std::string_view(table_->text(column, row));
  }

  const table::Batch* table_ = nullptr;
};

std::string percent_text(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0); }

std::string label_of(std::string_view name) {
  constexpr std::size_t longest = 60;
  return base::distinct_labels(std::array{std::string(name)}, longest)[0];
}

/// Such as "ranks 0-2,5" or "Worker 3 and 2 more", for rows with a `rank` and a `process`, the most important first.
std::string processes_text(const NamedCells& cells, std::vector<std::size_t> rows) {
  constexpr std::size_t longest_list = 40;
  constexpr std::size_t few = 4;
  const std::size_t count = rows.size();
  const auto ranks = [&] {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(rows.size());
    for (const std::size_t row : rows) numbers.push_back(static_cast<std::uint32_t>(cells.number("rank", row)));
    return (rows.size() > 1 ? "ranks " : "rank ") + trace::ranks_text(numbers);
  };
  const bool has_ranks = std::ranges::all_of(rows, [&](std::size_t row) { return cells.has("rank", row); });
  if (!has_ranks || ranks().size() > longest_list) rows.resize(has_ranks ? few : 1);
  const std::string named = has_ranks ? ranks() : label_of(cells.text("process", rows[0]));
  return rows.size() == count ? named
                              : fmt::format("{} and {} more", named, base::with_separators(count - rows.size()));
}

/// Those that are nearer to the largest work than to the mean.
std::string overloaded_text(const NamedCells& processes) {
  const double most = processes.number("work_ns");
  const double mean = processes.sum("work_ns") / static_cast<double>(processes.rows());
  std::vector<std::size_t> rows;
  while (rows.size() < processes.rows() && processes.number("work_ns", rows.size()) >= (most + mean) / 2)
    rows.push_back(rows.size());
  return fmt::format("{} {} {}, {:.2f} times the mean", processes_text(processes, rows),
                     rows.size() > 1 ? "work for up to" : "works for", duration_text(most), most / mean);
}

std::optional<Finding> efficiency_finding(const Results& results, std::int64_t trace_length) {
  struct Factor {
    std::string_view column;
    std::string_view name;
    std::string_view meaning;
  };
  const NamedCells run(results, "efficiency");
  if (!run.has("parallel_efficiency")) return std::nullopt;
  std::vector<Factor> factors{
      {"load_balance", "load balance", ""},
      {"serialisation_efficiency", "serialisation", "ranks would wait for each other in turn on any network"},
      {"transfer_efficiency", "transfer", "time in MPI that is not waiting for a rank, such as for messages or MPI-IO"},
      {"thread_efficiency", "thread efficiency", "threads idle, or wait at barriers"}};
  if (!run.has("serialisation_efficiency"))
    factors.push_back({"communication_efficiency", "communication", "even the busiest rank spends the rest in MPI"});
  std::erase_if(factors,
                [&](const Factor& one) { return !run.has(one.column) || run.number(one.column) >= good_factor; });
  const double parallel = run.number("parallel_efficiency");
  const double runtime = run.number("runtime_ns");
  const bool is_part = runtime < good_factor * static_cast<double>(trace_length);
  std::string text = fmt::format("Parallel efficiency is {} on {} over {}{}.", percent_text(parallel),
                                 base::counted(static_cast<std::uint64_t>(run.number("threads")), "thread"),
                                 duration_text(runtime), is_part ? " between MPI_Init and MPI_Finalize" : "");
  if (!factors.empty()) {
    const Factor weakest = std::ranges::min(factors, {}, [&](const Factor& one) { return run.number(one.column); });
    text += fmt::format(
        " Its weakest factor is {}, {}: {}.", weakest.name, percent_text(run.number(weakest.column)),
        weakest.meaning.empty() ? overloaded_text({results, "efficiency_by_process"}) : std::string(weakest.meaning));
    if (!weakest.meaning.empty() && run.has("load_balance") && run.number("load_balance") < poor_balance) {
      text += fmt::format(" Its load balance is {}: {}.", percent_text(run.number("load_balance")),
                          overloaded_text({results, "efficiency_by_process"}));
    }
  }
  for (const base::Note& note : results.at("efficiency").notes) {
    if (note.kind == NoteKind::assumption) text += " " + note.text;
  }
  return Finding{"Efficiency", text, 1 - parallel, "efficiency", "", "efficiency"};
}

std::set<std::string_view> mpi_names(const Results& results) {
  const NamedCells profile(results, "profile");
  std::set<std::string_view> names;
  for (std::size_t row = 0; row < profile.rows(); ++row) {
    const std::string_view name = profile.text("name", row);
    if (profile.text("paradigm", row) == "mpi" || match::is_mpi(match::mpi_role_of(name))) names.insert(name);
  }
  return names;
}

/// It names a cause in the program's own code if it can, since that is what its owner can change.
std::optional<Finding> waiting_finding(const Results& results) {
  const NamedCells causes(results, "wait_causes");
  if (causes.rows() == 0) return std::nullopt;
  const std::set<std::string_view> of_mpi = mpi_names(results);
  auto by_name = causes.sums_by("name", causes.numbers("wait_ns"));
  const auto in_mpi =
      std::ranges::stable_partition(by_name, [&](const auto& one) { return !of_mpi.contains(one.first); });
  const double all = causes.sum("wait_ns");
  const bool is_minor =
      by_name[0].second < least_cause * all && !in_mpi.empty() && in_mpi[0].second > by_name[0].second;
  const std::string_view name = is_minor ? in_mpi[0].first : by_name[0].first;
  // The processes that cause at least half as much there as the worst, and what they cause together.
  std::vector<std::size_t> rows;
  double theirs = 0;
  for (std::size_t row = 0; row < causes.rows(); ++row) {
    if (causes.text("name", row) != name) continue;
    if (!rows.empty() && 2 * causes.number("wait_ns", row) < causes.number("wait_ns", rows[0])) break;
    rows.push_back(row);
    theirs += causes.number("wait_ns", row);
  }
  const double share = causes.sum("share_percent") / 100;
  std::string cause = "the time in " + label_of(name) + " on";
  if (name == outside_name) cause = "the time outside any recorded call on";
  if (name == late_start_name) cause = "the late start of";
  std::string text = fmt::format(
      "Ranks wait for each other for {} of the trace, {} in all. {} of that is caused by {} {}.", percent_text(share),
      duration_text(all), percent_text(theirs / all), cause, processes_text(causes, rows));
  double by_mpi = 0;
  for (const auto& [function, time] : in_mpi) by_mpi += time;
  if (by_mpi > theirs && !of_mpi.contains(name))
    text += fmt::format(" Another {} comes from time inside MPI that is not waiting.", percent_text(by_mpi / all));
  return Finding{"Waiting", text, share, "waits", "--by cause", "waits"};
}

/// More time in MPI is what follows from an imbalance, and not what the user can balance.
std::optional<Finding> path_finding(const Results& results) {
  const NamedCells path(results, "critical_path");
  const std::set<std::string_view> of_mpi = mpi_names(results);
  std::optional<std::size_t> worst;
  for (std::size_t row = 0; row < path.rows(); ++row) {
    const double most = worst ? path.number("excess_ns", *worst) : 0;
    if (path.number("excess_ns", row) > most && !of_mpi.contains(path.text("name", row))) worst = row;
  }
  if (!worst) return std::nullopt;
  const double time = path.number("path_ns", *worst);
  const double excess = path.number("excess_ns", *worst);
  const double share = excess / time * path.number("path_percent", *worst) / 100;
  const std::string_view name = path.text("name", *worst);
  const std::string text =
      name == late_start_name
          ? fmt::format("It leads through a process that starts {} after the first", duration_text(time))
          : fmt::format("{} takes {} on the critical path", label_of(name), duration_text(time));
  return Finding{
      "Critical path",
      fmt::format("{}, {} more than on average: {} of the trace.", text, duration_text(excess), percent_text(share)),
      share,
      "critical-path",
      "",
      "critical_path"};
}

std::optional<Finding> threads_finding(const Results& results) {
  const NamedCells processes(results, "efficiency_by_process");
  const double threads = processes.sum("threads");
  const double workers = threads - static_cast<double>(processes.rows());
  const double runtime = NamedCells(results, "efficiency").number("runtime_ns");
  if (workers == 0 || runtime == 0) return std::nullopt;
  // A main thread idles only before its first event and after its last.
  const double idle = std::min(processes.sum("idle_ns"), workers * runtime);
  const double in_barriers = processes.sum("barrier_ns");
  const std::string subject =
      workers > 1 ? fmt::format("The {:.0f} worker threads are", workers) : "The worker thread is";
  const std::string text =
      fmt::format("{} idle for {} of the run. Barriers take {} of all threads' time.", subject,
                  percent_text(idle / (workers * runtime)), percent_text(in_barriers / (threads * runtime)));
  return Finding{"Threads",    text,           (idle + in_barriers) / (threads * runtime),
                 "efficiency", "--by process", "efficiency"};
}

std::optional<Finding> devices_finding(const Results& results) {
  const NamedCells devices(results, "gpu_devices");
  const double whole = devices.sum("busy_ns") + devices.sum("idle_ns");
  if (whole == 0) return std::nullopt;
  const double busy = devices.sum("busy_ns") / whole;
  std::string text = fmt::format("Kernels keep {} busy for {} of the trace", base::counted(devices.rows(), "device"),
                                 percent_text(busy));
  if (devices.sum("copy_ns") >= least_share * whole)
    text += ", and copies take " + percent_text(devices.sum("copy_ns") / whole);
  if (const double waiting = NamedCells(results, "device_waits").sum("share_percent") / 100; waiting >= least_share)
    text += fmt::format(". Hosts wait for their devices for {}", percent_text(waiting));
  return Finding{"GPUs", text + ".", 1 - busy, "gpu", "", "gpu"};
}

/// What serves a higher layer is counted there.
std::optional<Finding> io_finding(const Results& results) {
  const NamedCells files(results, "io_files");
  const double in_calls = NamedCells(results, "profile").sum("self_ns");
  const auto by_file = files.sums_by(
      "file", [&](std::size_t row) { return files.number("time_ns", row) - files.number("serving_ns", row); });
  const double time = files.sum("time_ns") - files.sum("serving_ns");
  if (time <= 0 || in_calls <= 0) return std::nullopt;
  const double share = std::min(time / in_calls, 1.0);
  return Finding{"I/O",
                 fmt::format("Reading and writing {} takes {}, {} of the profile; {} of that is for {}.",
                             base::size_text(files.sum("bytes") - files.sum("serving_bytes")), duration_text(time),
                             percent_text(share), percent_text(by_file[0].second / time), label_of(by_file[0].first)),
                 share,
                 "io",
                 "",
                 "io"};
}

/// Some tracers put a process id or a counter in each name.
std::string merging_hint(const NamedCells& profile, std::size_t row) {
  constexpr std::size_t many = 16;
  const auto glob_of = [&](std::size_t index) {
    std::string glob;
    for (const char letter : profile.text("name", index)) {
      const bool is_digit = letter >= '0' && letter <= '9';
      if (!is_digit || !glob.ends_with('*')) glob += is_digit ? '*' : letter;
    }
    return glob;
  };
  const std::string glob = glob_of(row);
  std::size_t alike = 0;
  double time = 0;
  for (std::size_t other = 0; other < profile.rows(); ++other) {
    if (glob_of(other) != glob) continue;
    ++alike;
    time += profile.number("self_ns", other);
  }
  if (alike < many || time < 2 * profile.number("self_ns", row) || label_of(glob) != glob) return "";
  return fmt::format(" {} names differ only in their numbers, and take {}: --merge {} makes one of them.",
                     base::with_separators(alike), percent_text(time / profile.sum("self_ns")), base::shell_word(glob));
}

std::optional<Finding> cost_finding(const Results& results) {
  const NamedCells profile(results, "profile");
  double outside = 0;
  double start_and_end = 0;
  std::size_t row = 0;
  for (; row < profile.rows(); ++row) {
    const std::string_view name = profile.text("name", row);
    const match::Role role = match::mpi_role_of(name);
    if (name != outside_name && role != match::Role::mpi_init && role != match::Role::mpi_finalize) break;
    (name == outside_name ? outside : start_and_end) += profile.number("self_ns", row);
  }
  if (row >= profile.rows()) return std::nullopt;
  const double all = std::max(profile.sum("self_ns"), 1.0);
  const auto calls = static_cast<std::uint64_t>(profile.number("calls", row));
  std::string text =
      fmt::format("{} takes {} of self time{}, {} of the profile.", label_of(profile.text("name", row)),
                  duration_text(profile.number("self_ns", row)), calls > 0 ? " in " + base::counted(calls, "call") : "",
                  percent_text(profile.number("self_ns", row) / all));
  if (start_and_end > 0) text += fmt::format(" {} is MPI's start or end.", percent_text(start_and_end / all));
  if (outside > 0) text += fmt::format(" {} is outside any recorded call, or idle.", percent_text(outside / all));
  text += merging_hint(profile, row);
  return Finding{"Largest cost", text, {}, "profile", "", "profile"};
}

std::optional<Finding> energy_finding(const Results& results) {
  const NamedCells energy(results, "energy");
  auto by_name = energy.sums_by("name", energy.numbers("joules"));
  std::erase_if(by_name,
                [](const auto& one) { return one.first.starts_with("(idle") || one.first == "(not selected)"; });
  if (by_name.empty() || by_name[0].second <= 0) return std::nullopt;
  std::set<std::pair<std::string_view, double>> sensors;
  for (std::size_t row = 0; row < energy.rows(); ++row)
    sensors.emplace(energy.text("sensor", row), energy.number("location", row));
  std::string text = fmt::format("{} uses the most: {} of the {} that {} measured.", label_of(by_name[0].first),
                                 base::energy_text(by_name[0].second), base::energy_text(energy.sum("joules")),
                                 base::counted(sensors.size(), "sensor"));
  if (std::ranges::count(results.at("energy").notes, nested_zones_note, &base::Note::text) > 0)
    text += " Some of them may contain others, and then these sums are too high.";
  return Finding{"Energy", text, {}, "energy", "", "energy"};
}

}  // namespace

bool informs_findings(std::string_view table) { return std::ranges::count(tables_read, table) > 0; }

std::vector<Finding> describe_run(const Results& results, std::int64_t trace_length) {
  std::vector<Finding> findings;
  for (const auto find : {waiting_finding, path_finding, threads_finding, devices_finding, io_finding}) {
    if (std::optional<Finding> loss = find(results); loss && (loss->share >= least_share || find == devices_finding))
      findings.push_back(std::move(*loss));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::share);
  if (std::optional<Finding> efficiency = efficiency_finding(results, trace_length))
    findings.insert(findings.begin(), std::move(*efficiency));
  for (const auto find : {cost_finding, energy_finding}) {
    if (std::optional<Finding> fact = find(results)) findings.push_back(std::move(*fact));
  }
  return findings;
}

}  // namespace otfmill::analysis
