#pragma once

#include <cstdint>
#include <optional>

#include "scan/read_ahead.hpp"

namespace otfmill::scan {

/// Follows one location's times from piece to piece. It counts those that run backwards, and replaces wild ones.
///
/// A time is wild if it is beyond the range of `int64` nanoseconds, more than a year from the location's middle event,
/// far before the clock's origin when that event is not, or far after both the declared end and the location's last
/// event. The declared length is often wrong, so it alone proves nothing. A time of 0 is also wild if
/// the whole run takes place far later, even where the tracer has made it the clock's origin.
class TimeCheck {
 public:
  /// `last_ticks` is the location's own time of the event before the first piece.
  explicit TimeCheck(std::optional<std::uint64_t> last_ticks = {}, std::optional<std::int64_t> last_time = {})
      : last_ticks_(last_ticks), last_time_(last_time) {}

  /// Returns whether it has changed any of the piece's times.
  bool follow(const ScanPlan& plan, PieceDecoder& decoder, const ReadAhead& location);

  [[nodiscard]] std::int64_t last_time() const { return last_time_.value_or(INT64_MIN); }

 private:
  struct TickRange {
    trace::Int128 from;
    trace::Int128 to;

    [[nodiscard]] bool contains(Ticks time) const { return from <= time.value && time.value <= to; }
  };

  static TickRange declared_run(const trace::Clock& clock);
  static TickRange find_sane_range(const trace::Clock& clock, const Piece& piece, ReadAhead ahead);
  bool replace_wild_times(const AnomalyCounter& anomalies);

  std::optional<TickRange> sane_;    ///< Found when a time first lies outside the declared run.
  std::optional<Ticks> late_start_;  ///< Of the run, where this location has a wild 0.
  std::optional<std::uint64_t> last_ticks_;
  std::optional<std::int64_t> last_time_;
};

}  // namespace otfmill::scan
