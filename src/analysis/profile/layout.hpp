#pragma once

// What a profile tells apart: bins of time, groups of locations, and counters.

#include <cstdint>
#include <string>
#include <vector>

#include "otfmill/profile.hpp"
#include "trace/filter.hpp"

namespace otfmill::analysis {

/// A counter that is read at Enters and Leaves.
struct CallCounter {
  std::string name;
  bool integer = true;
};

/// The same in every process that shares a profile.
struct ProfileLayout {
  static constexpr std::uint32_t max_bins = 100'000;
  static constexpr std::uint32_t no_counter = UINT32_MAX;

  struct Member {
    std::uint32_t counter = no_counter;  ///< In `counters`.
    bool per_interval = false;           ///< A sample is the increase since the one before.
  };

  /// `span` matters only with bins. Throws `UsageError` if there are too many.
  ProfileLayout(const trace::Archive& archive, const trace::Filter& filter, const ProfileOptions& options,
                trace::Window span);

  /// Whether rows are sums over all processes.
  [[nodiscard]] bool sums_processes() const { return options.by == ProfileBy::name || options.by == ProfileBy::path; }
  [[nodiscard]] std::uint32_t bins() const { return static_cast<std::uint32_t>(edges.size() - 1); }

  ProfileOptions options;
  trace::Window window;
  /// Bin `i` runs from edge `i` up to edge `i + 1`. Without bins there is one, the window.
  std::vector<std::int64_t> edges;

  /// By location: its process or, by thread, itself. Groups are numbered in the order of the locations.
  std::vector<std::uint32_t> group_of;
  /// By group: its first location.
  std::vector<const trace::Location*> groups;
  /// The groups with a selected location that is no sensor: what a mean is taken over.
  std::uint32_t selected_groups = 0;

  std::vector<CallCounter> counters;
  /// By the index of a defined metric member.
  std::vector<Member> members;

 private:
  void place_edges(trace::Window span);
  void group_locations(const trace::Archive& archive, const trace::Filter& filter);
  void find_counters(const trace::Archive& archive, const trace::Filter& filter);
};

}  // namespace otfmill::analysis
