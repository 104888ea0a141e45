#include "scan/time_check.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace otfmill::scan {
namespace {

using trace::Int128;

Int128 in_ticks(const trace::Clock& clock, std::int64_t seconds) { return Int128{clock.ticks_per_second} * seconds; }

Int128 late_margin(const trace::Clock& clock) { return std::max(Int128{clock.length} * 100, in_ticks(clock, 3600)); }

/// How far `int64` nanoseconds, and `int64` ticks, reach from the origin.
Int128 reach_of(const trace::Clock& clock) {
  return std::min(Int128{INT64_MAX}, Int128{INT64_MAX} * clock.ticks_per_second / trace::nanoseconds_per_second);
}

Ticks corrected_ticks(const Piece& piece, std::size_t event) {
  return piece.local->correction().correct(piece.bytes->frames().ticks[event]);
}

/// Not the time of the middle event, which may be the wild one. Of two medians, that nearer the origin.
Int128 median_ticks(const Piece& piece, Ticks origin) {
  std::vector<Ticks> times(piece.size());
  for (std::size_t event = 0; event < piece.size(); ++event) times[event] = corrected_ticks(piece, event);
  std::sort(times.begin(), times.end());
  const Int128 lower = times[(times.size() - 1) / 2].value;
  const Int128 upper = times[times.size() / 2].value;
  return origin.value - lower <= upper - origin.value ? lower : upper;
}

/// That of the last event or, if the one before it bears out the declared length, of that one.
Int128 last_trusted_ticks(const Piece& piece, const trace::Clock& clock) {
  const Int128 last = corrected_ticks(piece, piece.size() - 1).value;
  if (piece.size() < 2 || clock.length == 0) return last;
  const Int128 before = corrected_ticks(piece, piece.size() - 2).value;
  const Int128 so_far = before - clock.origin.value;
  return 2 * so_far >= clock.length && so_far <= clock.length ? std::min(before, last) : last;
}

}  // namespace

TimeCheck::TickRange TimeCheck::declared_run(const trace::Clock& clock) {
  const Int128 early_margin = std::max(Int128{clock.length} * 2, in_ticks(clock, 60));
  return {clock.origin.value - std::min(early_margin, reach_of(clock)),
          clock.origin.value + std::min(clock.length + late_margin(clock), reach_of(clock))};
}

TimeCheck::TickRange TimeCheck::find_sane_range(const trace::Clock& clock, const Piece& piece, ReadAhead ahead) {
  const auto piece_of = [&](std::uint64_t chunk) -> const Piece& {
    const Piece& other = chunk == piece.chunk ? piece : ahead.decode(chunk).piece();
    return other.size() > 0 ? other : piece;
  };
  const Int128 middle = median_ticks(piece_of((ahead.chunks() - 1) / 2), clock.origin);
  const Piece& last_piece = piece_of(ahead.chunks() - 1);
  const Int128 last = last_trusted_ticks(last_piece, clock);
  const Int128 year = in_ticks(clock, std::int64_t{366} * 24 * 3600);
  const TickRange declared = declared_run(clock);

  TickRange sane{clock.origin.value - reach_of(clock), clock.origin.value + reach_of(clock)};
  if (middle < sane.from || middle > sane.to) return sane;
  // A run may be declared to last longer than a year.
  const Int128 longest = std::max(year, Int128{clock.length});
  sane = {std::max(sane.from, middle - longest), std::min(sane.to, middle + longest)};
  if (middle >= declared.from) sane.from = std::max(sane.from, declared.from);
  if (last >= middle) sane.to = std::min(sane.to, std::max(declared.to, last + late_margin(clock)));
  return sane;
}

bool TimeCheck::follow(const ScanPlan& plan, PieceDecoder& decoder, const ReadAhead& location) {
  const trace::Archive& archive = plan.archive;
  const Piece& piece = decoder.piece();
  if (piece.size() == 0) return false;
  const auto& ticks = decoder.chunk().frames().ticks;
  const auto extremes =
      piece.in_time_order ? std::pair(ticks.begin(), ticks.end() - 1) : std::minmax_element(ticks.begin(), ticks.end());
  const auto lies_in = [&](TickRange range) {
    const trace::ClockCorrection& correction = piece.local->correction();
    return range.contains(correction.correct(*extremes.first)) && range.contains(correction.correct(*extremes.second));
  };
  if (*extremes.first == 0 && !late_start_) late_start_ = plan.late_start->find(archive, ticks);
  if (late_start_) sane_ = {late_start_->value / 2, archive.clock().origin.value + reach_of(archive.clock())};
  if (late_start_ || !lies_in(declared_run(archive.clock()))) {
    if (!sane_) sane_ = find_sane_range(archive.clock(), piece, location.fresh());
    if (!lies_in(*sane_)) return replace_wild_times(decoder.anomalies());
  }
  if (ticks[0] < last_ticks_) decoder.anomalies().add(trace::Anomaly::time_backwards, piece.times[0]);
  for (std::size_t event = 1; !piece.in_time_order && event < piece.size(); ++event) {
    if (ticks[event] < ticks[event - 1]) decoder.anomalies().add(trace::Anomaly::time_backwards, piece.times[event]);
  }
  last_ticks_ = ticks.back();
  last_time_ = piece.times.back();
  return false;
}

// A wild time becomes that of the sane event before it or, at the location's start, after it.
bool TimeCheck::replace_wild_times(const AnomalyCounter& anomalies) {
  Piece& piece = anomalies.piece;
  const auto is_sane = [&](std::size_t event) { return sane_ && sane_->contains(corrected_ticks(piece, event)); };
  for (std::size_t event = 0; !last_time_ && event < piece.size(); ++event) {
    if (is_sane(event)) last_time_ = piece.times[event];
  }
  std::int64_t time = last_time_.value_or(late_start_ ? time_in(anomalies.unit, anomalies.clock, *late_start_) : 0);
  for (std::size_t event = 0; event < piece.size(); ++event) {
    if (!is_sane(event)) {
      piece.times[event] = time;
      anomalies.add(trace::Anomaly::wild_time, time);
      continue;
    }
    time = piece.times[event];
    const std::uint64_t ticks = piece.bytes->frames().ticks[event];
    if (ticks < std::exchange(last_ticks_, ticks)) anomalies.add(trace::Anomaly::time_backwards, time);
  }
  last_time_ = time;
  return true;
}

}  // namespace otfmill::scan
