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
};

/// Adds a consumer that fills `timeline` in the next pass. `profile` is by name.
void read_timeline(scan::Scanner& scanner, const Survey& found, const table::Batch& profile, Timeline& timeline);

}  // namespace otfmill::view
