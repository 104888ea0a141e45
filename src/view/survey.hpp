#pragma once

// A scan that finds what a trace really holds, since an archive's declared counts and length are often wrong.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "scan/scan.hpp"
#include "view/call_tree.hpp"

namespace otfmill::view {

/// The samples of one member of one metric on one location.
struct Series {
  std::uint64_t key = 0;
  std::uint32_t member = 0;  ///< In `MetricMembers`.
  bool rises = false;
  bool falls = false;
  double last_value = 0;

  static std::uint64_t key_of(const scan::Sample& sample) { return std::uint64_t{sample.member} << 32 | sample.metric; }
};

struct LocationSurvey {
  std::uint64_t calls = 0;
  std::vector<Series> series;  ///< By key.

  /// Where the sample's series is, or would have to go.
  [[nodiscard]] std::size_t place_of(const scan::Sample& sample) const {
    const auto before = [](const Series& one, std::uint64_t key) { return one.key < key; };
    return std::lower_bound(series.begin(), series.end(), Series::key_of(sample), before) - series.begin();
  }
};

/// All but `report` is of what the plan's filter keeps.
struct Survey {
  std::vector<LocationSurvey> locations;  ///< By index.
  CallTree tree;                          ///< If it was asked for.
  std::uint64_t calls = 0;
  /// The part of the window that lies between the first and the last event.
  trace::Window span{0, 0};
  scan::ScanReport report;
};

/// What else is wanted of a survey's scan.
struct SurveyExtras {
  bool tree = false;
  /// If set, each thread hands its pieces to one of these too.
  std::function<std::unique_ptr<scan::ScanWorker>()> make_worker;
};

Survey survey(const scan::ScanPlan& plan, const ReadOptions& read, const SurveyExtras& extras = {});

/// Options for a scan with stacks, in which the regions that the filter leaves out give their time to their callers.
scan::ScanOptions hiding_regions(const trace::Filter& filter, const ReadOptions& read);

/// The part of `events` that lies in the window; without length if there is none.
inline trace::Window span_within(trace::Window events, trace::Window window) {
  const std::int64_t from = std::max(events.from, window.from);
  return {from, std::max(from, std::min(events.to, window.to))};
}

inline bool keeps_sample(const trace::Filter& filter, const scan::Piece& piece, const scan::Sample& sample) {
  return filter.members.keeps(sample.member) && filter.window.contains(piece.times[sample.event]);
}

}  // namespace otfmill::view
