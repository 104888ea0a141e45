#pragma once

// What the report's timeline shows.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/batch.hpp"
#include "view/survey.hpp"

namespace otfmill::view {

/// Up to these, a timeline holds every call.
constexpr std::uint64_t most_timeline_calls = 250'000;
constexpr std::size_t most_timeline_threads = 512;

struct TimelineFunction {
  /// Nothing for all the other functions of the paradigm.
  std::optional<std::string> name;
  Paradigm paradigm{};
};

struct TimelineCall {
  std::uint64_t event = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t function = 0;
  std::int32_t depth = 0;
};

struct TimelineRow {
  /// Several only in a summary.
  std::vector<const trace::Location*> locations;
  /// Unless it is a summary: in the order of their Enters.
  std::vector<TimelineCall> calls;
  /// In a summary: by bin and then by function, the time that it was the innermost call.
  std::vector<std::int64_t> self_ns;
  /// In a summary: by bin, how many calls start.
  std::vector<std::int64_t> starts;
};

struct Timeline {
  /// Most self time first.
  std::vector<TimelineFunction> functions;
  std::vector<TimelineRow> rows;
  /// By location; `UINT32_MAX` if it has no row.
  std::vector<std::uint32_t> row_of;
  /// 0 if the timeline holds every call, and is no summary.
  std::size_t bins = 0;
  std::int64_t bin_ns = 0;
  /// What the bins divide.
  trace::Window span{0, 0};
};

/// Fills a timeline during the survey's scan.
class TimelineReader {
 public:
  /// `profile` is by name. `spans` has, by location, the times of each thread's first and last event.
  TimelineReader(const scan::ScanPlan& plan, const table::Batch& profile,
                 const std::vector<std::optional<trace::Window>>& spans);

  std::unique_ptr<scan::ScanWorker> make_worker();
  /// Leaves out the rows that have no calls.
  Timeline finish(const Survey& found) &&;

  /// What the workers share.
  struct Job {
    Timeline timeline;
    trace::Window window;
    /// By region; `functions.size()` for one that the profile lacks.
    std::vector<std::uint32_t> function_of;
    /// By location: the time of the last event so far.
    std::vector<std::int64_t> reached;

    TimelineRow* row_of(const scan::Piece& piece) {
      const std::uint32_t row = timeline.row_of[piece.location->index];
      return row == UINT32_MAX ? nullptr : &timeline.rows[row];
    }
  };

 private:
  Job job_;
};

}  // namespace otfmill::view
