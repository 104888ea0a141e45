#pragma once

// Events one at a time, for work that follows them in order. The scan is many times faster where columns will do.

#include <cstddef>
#include <memory>
#include <vector>

#include "format/chunk_reader.hpp"
#include "otfmill/event.hpp"
#include "scan/event_numbering.hpp"
#include "scan/piece.hpp"
#include "scan/plan.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::scan {

using detail::EventData;

/// The region of an Enter or a Leave, of either form, as an index of `Regions`; and 1 or -1. Else the step is 0.
struct Transition {
  int step = 0;
  std::uint32_t region = 0;
};
Transition transition_of(const trace::Archive& archive, const format::Record& event);

/// Whether the filter's window, regions and metrics keep the event. A sample stays whole if any member is kept.
bool keeps(const trace::Archive& archive, const trace::Filter& filter, const EventData& event);

/// Turns the framed events of a chunk, in their order, into records with global ids.
class EventReader {
 public:
  /// Call it for each new portion of a chunk.
  void restart() { next_attribute_list_ = 0; }
  /// Fills all of `event` but its location, position and time. Returns false if its kind is unknown. Throws
  /// `Malformed`.
  bool read(const format::ChunkReader& chunk, const trace::LocalDefinitions& local, std::size_t index);

  EventData event;

 private:
  std::size_t next_attribute_list_ = 0;
};

/// The known events of a piece.
class PieceEvents {
 public:
  explicit PieceEvents(const Piece& piece) : piece_(piece) { reader_.event.location = piece.location->id; }

  /// Null at the end. Throws `DamageError` at an event that the scan has not decoded, and that is malformed.
  const EventData* next();

 private:
  const Piece& piece_;
  EventReader reader_;
  std::size_t next_index_ = 0;
};

/// All known events in some chunks of one location. It holds about `portion_bytes` of the file.
class LocationCursor {
 public:
  LocationCursor(const trace::Archive& archive, const EventFile& file, trace::Findings& findings,
                 std::size_t portion_bytes);

  /// Moves to the next event. Returns false at the end.
  bool next();
  [[nodiscard]] const EventData& event() const { return reader_.event; }

 private:
  bool next_portion();
  void end_chunk(const std::optional<format::Fault>& fault, std::uint64_t sound_events);
  bool decode(std::size_t index);

  const trace::Archive& archive_;
  EventFile file_;  ///< `first_chunk` is the next to start.
  trace::LocalDefinitions local_;
  trace::Findings& findings_;
  std::size_t portion_bytes_;
  format::ChunkReader chunk_;
  bool in_chunk_ = false;
  EventNumbering numbering_;
  format::Buffer<std::int64_t> times_;
  std::size_t next_index_ = 0;
  EventReader reader_;
};

/// The events that a filter keeps, in time order across its locations; at equal times, in their order.
class MergedCursor {
 public:
  MergedCursor(const trace::Archive& archive, trace::Filter filter);
  MergedCursor(const MergedCursor&) = delete;
  MergedCursor& operator=(const MergedCursor&) = delete;
  ~MergedCursor() = default;

  /// Null at the end.
  const EventData* next();
  [[nodiscard]] const trace::Findings& findings() const { return findings_; }

 private:
  struct Waiting {
    Ticks time;
    std::size_t cursor;
    auto operator<=>(const Waiting&) const = default;
  };

  void advance(std::size_t cursor);

  const trace::Archive& archive_;
  trace::Filter filter_;
  trace::Findings findings_;
  std::vector<std::unique_ptr<LocationCursor>> cursors_;
  std::vector<Waiting> heap_;
  std::optional<std::size_t> current_;
};

}  // namespace otfmill::scan
