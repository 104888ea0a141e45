#pragma once

// Viewers hold a counter's value until its next point. So a sample that tells of the time since the one before is
// written at that earlier time.

#include <cstdint>
#include <optional>
#include <vector>

#include "view/export/track_layout.hpp"

namespace otfmill::view {

struct CounterPoint {
  TrackId track = 0;
  std::int64_t time = 0;
  double value = 0;
};

/// Threads may give it pieces of different locations at once.
class CounterPoints {
 public:
  CounterPoints(const Survey& found, const TrackLayout& layout, const trace::Filter& filter);

  /// The filter's window, and the samples next to it whose intervals reach in.
  [[nodiscard]] trace::Window window_to_read() const { return to_read_; }
  /// Takes each location's pieces in order.
  void add(const scan::Piece& piece, std::vector<CounterPoint>& points);

 private:
  void add_last_points(std::uint32_t location, std::vector<CounterPoint>& points) const;

  const Survey& found_;
  const TrackLayout& layout_;
  const trace::Filter& filter_;
  trace::Window to_read_;
  /// By location and series: the latest sample, if it tells of an interval.
  std::vector<std::vector<std::optional<CounterPoint>>> latest_;
};

}  // namespace otfmill::view
