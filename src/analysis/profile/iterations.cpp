// A row for the first, second, ... call of a region.

#include <algorithm>
#include <mutex>

#include "analysis/profile/profile.hpp"
#include "base/wide_sum.hpp"

namespace otfmill::analysis {
namespace {

struct Iteration {
  std::int64_t start = INT64_MAX;
  std::int64_t end = INT64_MIN;
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
  base::Int128 sum = 0;
  std::uint32_t processes = 0;
  std::uint32_t slowest = 0;

  /// Adds a thread's call to those of its process.
  void add_thread(std::int64_t from, std::int64_t to, std::uint32_t process) {
    const std::int64_t longest = std::max(most, to - from);
    *this = {std::min(start, from), std::max(end, to), longest, longest, longest, 1, process};
  }

  void add_processes(const Iteration& other) {
    if (std::pair(other.most, slowest) > std::pair(most, other.slowest)) slowest = other.slowest;
    *this = {std::min(start, other.start),
             std::max(end, other.end),
             std::min(least, other.least),
             std::max(most, other.most),
             sum + other.sum,
             processes + other.processes,
             slowest};
  }
};

/// A process joins the totals once it is read, so memory grows with the rows and not with the processes.
class IterationTimer final : public scan::Consumer {
 public:
  IterationTimer(const scan::Scanner& scanner, const std::string& region)
      : Consumer({.contents = {.calls = scan::CallDetail::rows}}),
        counted_(trace::mark_regions(scanner.archive(), {&region, 1})),
        by_location_(scanner.archive().locations().size()),
        by_process_(scanner.archive().locations().processes().size()) {
    for (std::size_t index = 0; index < counted_.size(); ++index) {
      if (!scanner.filter().regions.keeps(index)) counted_[index] = 0;
    }
    for (const trace::Location& location : scanner.archive().locations()) needs.together.push_back(location.process);
  }

  void begin(const scan::ScanPlan& plan) override {
    for (const scan::EventFile& file : plan.files) ++by_process_[file.location->process].locations_left;
  }

  void in_order(const scan::Piece& piece) override {
    std::vector<Call>& outermost = by_location_[piece.location->index];
    const scan::Calls& calls = piece.calls;
    for (std::size_t row = 0; row < calls.size(); ++row) {
      if (calls.region[row] >= counted_.size() || counted_[calls.region[row]] == 0) continue;
      // Calls come in the order of their ends, so those inside this one are here already.
      while (!outermost.empty() && outermost.back().event > calls.event[row]) outermost.pop_back();
      outermost.push_back({calls.event[row], calls.start[row], calls.end[row]});
    }
    if (piece.last) end_location(piece.location->process, std::exchange(outermost, {}));
  }

  std::string pack() override {
    finish();
    return base::pack(std::exchange(totals, {}));
  }
  void merge(std::string_view parcel, const scan::Renumbering& /*theirs*/) override {
    add_to_totals(base::unpack<std::vector<Iteration>>(parcel));
  }
  void finish() override {
    for (Process& process : by_process_) add_to_totals(std::exchange(process.iterations, {}));
  }

  std::vector<Iteration> totals;

 private:
  struct Call {
    std::uint64_t event;
    std::int64_t start;
    std::int64_t end;
  };
  struct Process {
    std::size_t locations_left = 0;
    std::vector<Iteration> iterations;
  };

  void end_location(std::uint32_t process, const std::vector<Call>& calls) {
    const std::lock_guard lock(mutex_);
    auto& [locations_left, iterations] = by_process_[process];
    iterations.resize(std::max(iterations.size(), calls.size()));
    for (std::size_t index = 0; index < calls.size(); ++index)
      iterations[index].add_thread(calls[index].start, calls[index].end, process);
    if (--locations_left == 0) add_to_totals(std::exchange(iterations, {}));
  }

  void add_to_totals(const std::vector<Iteration>& more) {
    totals.resize(std::max(totals.size(), more.size()));
    for (std::size_t index = 0; index < more.size(); ++index) totals[index].add_processes(more[index]);
  }

  std::vector<std::uint8_t> counted_;  ///< By defined region.
  std::vector<std::vector<Call>> by_location_;
  std::mutex mutex_;
  std::vector<Process> by_process_;
};

table::SchemaPtr iterations_schema(const trace::Locations& locations) {
  using enum ColumnType;
  using table::column;
  using table::time_column;
  return table::make_schema(
      {.name = "iterations",
       .doc = "The first, second, ... call of a region, across processes.",
       .columns = {column("iteration", int64, "Counts from 1.").in(table::Unit::id),
                   time_column("start_ns", "The earliest start."),
                   time_column("end_ns", "The latest end.").as(table::InText::hidden),
                   column("processes", int64, "How many made this call."),
                   time_column("min_ns", "The shortest call of a process, with its callees."),
                   column("mean_ns", float64, "The mean of the processes.").in(table::Unit::nanoseconds),
                   time_column("max_ns", "The longest."),
                   column("imbalance", float64, "max_ns / mean_ns.").or_null().in(table::Unit::ratio),
                   column("slowest_process", text, "The one with max_ns.").from(locations.process_names()),
                   table::rank_column("slowest_rank", "Its rank.").as(table::InText::hidden)},
       .weight = "max_ns"});
}

Result iteration_rows(const scan::Scanner& scanner, const std::vector<Iteration>& iterations) {
  const trace::Locations& locations = scanner.archive().locations();
  Result result{table::Batch(iterations_schema(locations))};
  for (std::size_t index = 0; index < iterations.size(); ++index) {
    const Iteration& one = iterations[index];
    if (!scanner.filter().window.overlaps(one.start, one.end)) continue;
    const double mean = static_cast<double>(one.sum) / one.processes;
    const trace::Location& slowest = *locations.processes()[one.slowest].locations[0];
    result.table.add_row(index + 1, one.start, one.end, one.processes, one.least, mean, one.most,
                         table::only_if(mean > 0, static_cast<double>(one.most) / mean), slowest.process_name,
                         slowest.rank);
  }
  if (iterations.empty() && !scanner.archive().calling_contexts().empty()) {
    result.notes.push_back({NoteKind::no_data,
                            "No data: a function that was only sampled has no calls. Take an MPI call that each "
                            "iteration makes, or --bins."});
  }
  if (!iterations.empty() && iterations.front().processes != iterations.back().processes) {
    result.notes.push_back(
        {NoteKind::distortion, "The processes make different numbers of these calls, so a row may mix iterations."});
  }
  return result;
}

}  // namespace

Start start_iterations(const std::string& region) {
  return [region](scan::Scanner& scanner) -> Step {
    return [&scanner, &timer = scanner.add<IterationTimer>(region)] { return iteration_rows(scanner, timer.totals); };
  };
}

}  // namespace otfmill::analysis
