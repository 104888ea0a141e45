#pragma once

// What a scan hands to its workers: one chunk of one location, decoded into columns. Ids are global. Times are
// corrected, and count the scan's unit since the clock's origin. The selection's window and names are NOT applied.

#include <cstdint>
#include <span>
#include <vector>

#include "format/buffer.hpp"
#include "format/record_types.hpp"
#include "trace/locations.hpp"

namespace otfmill::scan {

using format::Buffer;

struct OpenCall {
  std::uint64_t event = 0;  ///< The position of its Enter; 0 if that was lost to damage.
  std::int64_t start = 0;
  std::int64_t children = 0;  ///< The summed durations of the calls that it has finished so far.
  std::uint32_t region = 0;   ///< In `Regions`.
};

/// The calls that end in a piece, wherever they began, in the order of their Leaves.
struct Calls {
  Buffer<std::uint64_t> event;   ///< The position of the Enter in the location.
  Buffer<std::uint32_t> leave;   ///< The index of the Leave in the piece.
  Buffer<std::uint32_t> region;  ///< In `Regions`.
  Buffer<std::int32_t> depth;    ///< 1 is outermost.
  Buffer<std::int64_t> start;
  Buffer<std::int64_t> end;
  Buffer<std::int64_t> self;
  /// This many rows at the end, innermost first, are calls that never end. Their `end` and `self` run to the
  /// location's last event.
  std::size_t unfinished = 0;

  [[nodiscard]] std::size_t size() const { return event.size(); }
  [[nodiscard]] std::size_t finished() const { return size() - unfinished; }

  void resize(std::size_t rows) {
    event.resize(rows);
    leave.resize(rows);
    region.resize(rows);
    depth.resize(rows);
    start.resize(rows);
    end.resize(rows);
    self.resize(rows);
  }

  void copy_row(const Calls& from, std::size_t from_row, std::size_t row) {
    event[row] = from.event[from_row];
    leave[row] = from.leave[from_row];
    region[row] = from.region[from_row];
    depth[row] = from.depth[from_row];
    start[row] = from.start[from_row];
    end[row] = from.end[from_row];
    self[row] = from.self[from_row];
  }
};

/// One member of a metric sample.
struct Sample {
  std::uint32_t event;  ///< The index in the piece.
  std::uint32_t metric;
  std::uint32_t member;  ///< In `MetricMembers`.
  ValueType type;        ///< `uint64`, `int64` or `float64`.
  std::uint64_t bits;

  [[nodiscard]] Value value() const { return {type, bits}; }
};

/// An event that is no Enter, Leave or Metric. `Piece::as` and `Piece::load` give its fields.
struct OtherEvent {
  std::uint32_t event;  ///< The index in the piece.
  std::uint32_t fields;
  EventKind kind;
};

struct EventAttribute {
  std::uint32_t event;  ///< The index in the piece.
  AttributeValue entry;
};

struct Piece {
  const trace::Location* location = nullptr;
  std::uint64_t chunk = 0;  ///< In the location's file.
  bool first = false;       ///< Of those that this scan reads of the location.
  bool last = false;
  std::uint64_t first_event = 1;  ///< The position in the location of the event with index 0.

  // One element for each event.
  std::span<const std::uint8_t> codes;  ///< An `EventKind`, or the code of an unknown record.
  Buffer<std::int64_t> times;
  Buffer<std::int8_t> steps;      ///< 1 where a call is entered, -1 where one is left, else 0.
  Buffer<std::uint32_t> regions;  ///< In `Regions`, where the step is not 0.

  // In event order. These three are left empty where the piece lies wholly outside the selection's window.
  Buffer<Sample> samples;
  Buffer<OtherEvent> others;
  std::vector<EventAttribute> attributes;

  // Empty if the scan pairs no calls.
  Calls calls;
  /// The call stack before the first event and after the last, outermost first, if `ScanOptions::stacks` is set.
  /// Calls that never end are in `calls` and not in `open_after`.
  std::vector<OpenCall> open_before;
  std::vector<OpenCall> open_after;

  // The storage behind `others`.
  Buffer<std::uint64_t> fields;
  std::vector<format::Record> records_with_lists;

  [[nodiscard]] std::size_t size() const { return times.size(); }

  /// The fields of an event that is of this kind, and holds no list.
  template <class Typed>
  [[nodiscard]] Typed as(const OtherEvent& other) const {
    Typed typed;
    const std::uint64_t* next = fields.data() + other.fields;
    Typed::each_field(typed, [&]<class T>(T& field) { field = detail::from_bits<T>(*next++); });
    return typed;
  }

  /// The same for any kind.
  void load(const format::RecordType& type, const OtherEvent& other, format::Record& record) const {
    if (other.kind == EventKind::program_begin) {
      record = records_with_lists[other.fields];
      return;
    }
    record.section = format::Section::event;
    record.code = type.code;
    for (std::size_t i = 0; i < type.fields.size(); ++i) record.fields[i] = fields[other.fields + i];
  }
};

}  // namespace otfmill::scan
