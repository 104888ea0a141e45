#pragma once

// Where the time went.
//
//   by name     name, paradigm, calls, inclusive_ns, self_ns, min_ns, mean_ns, max_ns, imbalance
//   by process  process, rank, name, paradigm, calls, inclusive_ns, self_ns
//   by thread   location, process, thread, name, paradigm, calls, inclusive_ns, self_ns
//   by path     node, parent, depth, then as by name. Rows are in depth-first order, `node` is the row's number from
//               0, and `parent` is null for an outermost call.
//
// With bins, the columns bin, start_ns and end_ns come first. Each counter adds COUNTER_inclusive and COUNTER_self.

#include <optional>
#include <span>
#include <string>

#include "analysis/result.hpp"
#include "otfmill/options.hpp"
#include "otfmill/profile.hpp"
#include "scan/scan.hpp"

namespace otfmill::analysis {

Result profile(const trace::Archive& archive, const ProfileOptions& options, const ReadOptions& read);

Result compare_profiles(const trace::Archive& archive, const trace::Archive& other, const ProfileOptions& options,
                        const ReadOptions& read);

// The steps of `profile`, for processes that share the work. Each plans whole locations of its own.

/// The times of the plan's first and last events, if it has any. Reads only each location's first and last chunk.
std::optional<trace::Window> event_span(const scan::ScanPlan& plan);

struct ProfileShare {
  /// Plain bytes, which any process of the same program can merge.
  std::string sums;
  scan::ScanReport report;
};

/// `span` is the union of all shares' `event_span`, and matters only with bins.
ProfileShare profile_share(const scan::ScanPlan& plan, const ProfileOptions& options, trace::Window span,
                           const std::function<void(const Progress&)>& progress = {});

/// The profile of all shares' sums. `filter` is the whole selection, and `findings` are those of all shares.
Result merge_profile(const trace::Archive& archive, const trace::Filter& filter, const ProfileOptions& options,
                     trace::Window span, std::span<const std::string> shares, trace::Findings findings);

}  // namespace otfmill::analysis
