#pragma once

// What a scan hands to its consumers: one chunk of one location, decoded into columns. Ids are global. Times are
// corrected, and count the scan's unit since the clock's origin. The selection's window and names are NOT applied.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "format/buffer.hpp"
#include "format/chunk_reader.hpp"
#include "scan/calls.hpp"
#include "scan/event_columns.hpp"
#include "scan/owners.hpp"
#include "trace/findings.hpp"
#include "trace/local_definitions.hpp"
#include "trace/locations.hpp"

namespace otfmill::scan {

/// One member of a metric sample.
struct Sample {
  std::uint32_t event;  ///< The index in the piece.
  std::uint32_t metric;
  std::uint32_t member;  ///< In `MetricMembers`.
  ValueType type;        ///< `uint64`, `int64` or `float64`.
  std::uint64_t bits;

  [[nodiscard]] Value value() const { return {type, bits}; }
};

struct EventAttribute {
  std::uint32_t event;  ///< The index in the piece.
  AttributeValue entry;
};

struct Piece {
  /// How far a search for an event of the same time goes.
  static constexpr std::uint32_t most_simultaneous = 64;

  const trace::Location* location = nullptr;
  std::uint64_t chunk = 0;  ///< In the location's file.
  bool first = false;       ///< Of those that this scan reads of the location.
  bool last = false;
  bool follows_gap = false;       ///< Events right before it were lost to damage.
  bool in_time_order = true;      ///< No event is earlier than the one before it.
  std::uint64_t first_event = 1;  ///< The position in the location of the event with index 0.

  // One element for each event.
  std::span<const std::uint8_t> codes;  ///< An `EventKind`, or the code of an unknown record.
  Buffer<std::int64_t> times;
  Buffer<std::int8_t> steps;      ///< 1 where a call is entered, -1 where one is left, else 0.
  Buffer<std::uint32_t> regions;  ///< In `Regions`, where the step is not 0.

  // The rest is filled only as far as some consumer's `Needs` ask for it.
  Buffer<Sample> samples;
  EventColumns others;
  std::vector<EventAttribute> attributes;
  Calls calls;
  Owners owners;

  /// What was found in this piece alone.
  trace::Findings findings;
  /// For consumers that take events one at a time, through `PieceEvents`.
  const format::ChunkReader* bytes = nullptr;
  const trace::LocalDefinitions* local = nullptr;

  [[nodiscard]] std::size_t size() const { return times.size(); }

  /// Of a piece that has events.
  [[nodiscard]] std::int64_t latest_time() const {
    return in_time_order ? times.back() : *std::max_element(times.begin(), times.end());
  }

  /// Whether the filter's window and regions keep the event.
  [[nodiscard]] bool is_kept(const trace::Filter& filter, std::size_t event) const {
    return filter.window.contains(times[event]) && (steps[event] == 0 || filter.regions.keeps(regions[event]));
  }
  [[nodiscard]] bool is_kept(const trace::Filter& filter, const Sample& sample) const {
    return filter.members.keeps(sample.member) && filter.window.contains(times[sample.event]);
  }

  /// The position of an Enter that `Calls::innermost` refers to; 0 for none.
  [[nodiscard]] std::uint64_t position(CallRef call) const {
    const std::uint64_t earlier = calls.earlier[std::max<std::size_t>(call, size()) - size()];
    return call < size() ? first_event + call : earlier;
  }

  /// The position of the call that this event begins, ends or stands in; 0 if there is none.
  [[nodiscard]] std::uint64_t call_of(std::uint32_t event) const {
    return position(steps[event] > 0 ? event : calls.innermost[event]);
  }

  /// The same for a Metric event. OTF2 puts a counter's sample right before the Enter that it is taken with.
  [[nodiscard]] std::uint64_t call_of_sample(std::uint32_t event) const {
    std::uint32_t next = event + 1;
    const auto simultaneous = [&] { return times[next] == times[event] && next - event < most_simultaneous; };
    while (next < size() && EventKind{codes[next]} == EventKind::metric && simultaneous()) ++next;
    if (next == size()) return calls.next_enter != 0 ? calls.next_enter : position(calls.innermost[event]);
    const bool is_simultaneous = simultaneous();
    return position(steps[next] > 0 && is_simultaneous ? next : calls.innermost[event]);
  }
};

}  // namespace otfmill::scan
