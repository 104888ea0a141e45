#pragma once

// What a profile tells apart: bins of time, groups of locations, and counters.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "otfmill/profile.hpp"
#include "scan/counters.hpp"
#include "scan/scanner.hpp"

namespace otfmill::analysis {

struct ProfileSettings : ProfileOptions {
  /// Add a row for the time outside any call.
  bool outside = false;
};

/// The same in every process that shares a profile.
struct ProfileLayout {
  static constexpr std::uint32_t max_bins = 100'000;

  /// Throws `UsageError` if there are too many bins.
  ProfileLayout(const scan::Scanner& scanner, const ProfileSettings& options);

  /// Whether rows are sums over all processes.
  [[nodiscard]] bool sums_processes() const { return options.by == ProfileBy::name || options.by == ProfileBy::path; }
  [[nodiscard]] std::uint32_t bins() const { return static_cast<std::uint32_t>(edges.size() - 1); }
  /// The outer bins reach to the window's ends.
  [[nodiscard]] trace::Window time_of(std::uint32_t bin) const {
    return {bin == 0 ? window.from : edges[bin], bin + 1 == bins() ? window.to : edges[bin + 1]};
  }
  /// Only the last bin has its end in it.
  [[nodiscard]] bool is_before_end_of(std::uint32_t bin, std::int64_t time) const {
    return bin + 1 == bins() ? time <= window.to : time < edges[bin + 1];
  }
  [[nodiscard]] std::uint32_t bin_at(std::int64_t time) const {
    return static_cast<std::uint32_t>(std::upper_bound(edges.begin() + 1, edges.end() - 1, time) - edges.begin() - 1);
  }

  ProfileSettings options;
  trace::Window window;
  /// Bin `i` runs from edge `i` up to edge `i + 1`. Without bins there is one, the window.
  std::vector<std::int64_t> edges;

  /// By location: its process or, by thread, itself. Groups are numbered in the order of the locations.
  std::vector<std::uint32_t> group_of;
  /// By group: its first location.
  std::vector<const trace::Location*> groups;
  /// By group: how many of its locations are selected, and how many of those are no sensors.
  std::vector<std::uint32_t> selected_locations;
  std::vector<std::uint32_t> selected_threads;
  scan::Counters counters;

 private:
  void place_edges(const scan::Scanner& scanner);
  void group_locations(const trace::Archive& archive, const trace::Filter& filter);
};

}  // namespace otfmill::analysis
