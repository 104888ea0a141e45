#pragma once

// What the report's timeline shows.

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "table/batch.hpp"
#include "view/survey.hpp"

namespace otfmill::view {

/// Up to these, a timeline holds every call.
constexpr std::uint64_t most_timeline_calls = 250'000;
constexpr std::size_t most_timeline_threads = 512;
// These keep a summary to a few megabytes.
constexpr std::size_t most_summary_rows = 256;
constexpr std::size_t most_summary_names = 12;

struct TimelineFunction {
  /// Nothing for all the other functions of the paradigm.
  std::optional<std::string> name;
  Paradigm paradigm{};
};

struct TimelineCall {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t function = 0;
  std::int32_t depth = 0;
};

struct TimelineRow {
  /// Several only in a summary.
  std::vector<const trace::Location*> locations;
  /// Unless it is a summary: in the order of their beginnings.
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

  /// Those of all rows.
  [[nodiscard]] std::vector<const trace::Location*> threads() const;
};

/// Regions of one name are one function.
struct FunctionChoice {
  std::vector<TimelineFunction> functions;
  /// By region: its place in `functions`, or their number if it is not shown.
  std::vector<std::uint32_t> of_region;
};

/// `profile` is by name. Functions beyond `most_names` are summed by paradigm.
FunctionChoice choose_functions(const scan::Scanner& scanner, const table::Batch& profile, std::size_t most_names);

/// Empty rows for the filter's threads. Neighbours share a row where there are too many.
Timeline lay_out_rows(const trace::Archive& archive, const Survey& found, const trace::Filter& filter,
                      std::size_t most_rows);
/// The order of threads where they share rows.
bool shares_rows_before(const trace::Location& one, const trace::Location& other);

/// Makes the timeline a summary, with empty bins.
void make_bins(const FunctionChoice& functions, std::size_t most_bins, Timeline& timeline);
/// Its `process` takes pieces with their owners' switches, and its `hand_in` completes the timeline.
/// Both arguments must outlive it.
std::unique_ptr<scan::Worker> make_bin_filler(Timeline& timeline, const std::vector<std::uint32_t>& function_of);

/// Fills the rows with the calls that overlap the window. It may start at any piece of a location.
class CallCollector final : public scan::Worker {
 public:
  /// Beyond `most_calls` it gives up.
  CallCollector(const Survey& found, trace::Window window, const FunctionChoice& functions, std::uint64_t most_calls,
                Timeline& timeline)
      : found_(found), window_(window), functions_(functions), most_calls_(most_calls), timeline_(timeline) {}

  void in_order(const scan::Piece& piece) override;
  [[nodiscard]] bool has_all() const { return calls_ <= most_calls_; }

 private:
  const Survey& found_;
  trace::Window window_;
  const FunctionChoice& functions_;
  std::uint64_t most_calls_;
  Timeline& timeline_;
  std::atomic<std::uint64_t> calls_ = 0;
};

/// Adds a consumer that fills `timeline` in the next pass. `profile` is by name.
void read_timeline(scan::Scanner& scanner, const Survey& found, const table::Batch& profile, Timeline& timeline);

}  // namespace otfmill::view
