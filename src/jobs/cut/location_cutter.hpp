#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "jobs/cut/open_calls.hpp"
#include "jobs/cut/sides.hpp"

namespace otfmill::jobs {

/// What all locations of a cut share.
struct CutFrame {
  CutFrame(const trace::Archive& archive, const trace::Filter& filter, trace::Window span);

  [[nodiscard]] bool keeps_metric(MetricId metric) const;
  /// Whether its samples say something of the time between them. The others are counters, read with calls.
  [[nodiscard]] bool is_sensor(MetricId metric) const;

  const trace::Archive& archive;
  const trace::Filter& filter;
  Ticks start;
  /// Nothing if the window is open at that end.
  std::optional<Ticks> end;
  bool meets_the_run;

 private:
  std::vector<bool> sensor_members_;
};

struct CutLocation {
  std::uint64_t events = 0;
  Ticks latest_time;
  /// The kinds of event of which some are not in the cut as they were.
  scan::EventKinds incomplete;
};

/// Copies the selected events of one location, and adds at the window's edges what they cannot do without.
class LocationCutter {
 public:
  /// `exceptions` are those of `WholeOperations`.
  LocationCutter(const CutFrame& frame, std::span<const std::uint64_t> exceptions, format::ChunkWriter out);

  void add(const scan::Piece& piece);
  /// Calls that never end stay so, unless the window has an end.
  CutLocation finish();

 private:
  [[nodiscard]] bool has_more_to_find(const scan::Piece& piece) const;
  bool is_exception(const scan::EventData& event);
  void add_before(const scan::EventData& event);
  void add_inside(const scan::EventData& event, Ticks time);
  void add_after(const scan::EventData& event);
  void enter_window(bool thread_goes_on);
  void leave_window();

  const CutFrame& frame_;
  std::span<const std::uint64_t> exceptions_;  ///< Those that are still to come.
  EventWriter out_;
  WindowSides sides_;
  OpenCalls calls_;
  Side side_ = Side::before;
  Ticks now_;
  std::array<std::uint64_t, 256> seen_{};  ///< By code.

  /// By metric: the last samples before the window.
  std::map<std::uint64_t, std::deque<scan::EventData>> last_samples_;
  /// By metric: how many samples after the window are still wanted.
  std::map<std::uint64_t, std::size_t> awaits_sample_;
  std::vector<scan::EventData> next_samples_;
  std::vector<HeldEvent> moved_;
  /// A flush that reaches into the window.
  std::optional<HeldEvent> flush_;
};

}  // namespace otfmill::jobs
