#pragma once

// Events one at a time, for work that follows them in order. The scan is many times faster where columns will do.

#include <cstddef>
#include <memory>
#include <vector>

#include "format/chunk_reader.hpp"
#include "otfmill/event.hpp"
#include "scan/event_numbering.hpp"
#include "scan/plan.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::scan {

using detail::EventData;

/// Null if they are damaged and the archive is being salvaged.
std::shared_ptr<const trace::LocalDefinitions> read_local_definitions(const trace::Archive& archive,
                                                                      const EventFile& file, trace::Findings& findings);

/// The region of an Enter or a Leave, of either form, as an index of `Regions`; and 1 or -1. Else the step is 0.
struct Transition {
  int step = 0;
  std::uint32_t region = 0;
};
Transition transition_of(const trace::Archive& archive, const format::Record& event);

/// Whether the filter's window, regions and metrics keep the event. A sample stays whole if any member is kept.
bool keeps(const trace::Archive& archive, const trace::Filter& filter, const EventData& event);

/// All known events in some chunks of one location.
class LocationCursor {
 public:
  /// It holds about `portion_bytes` of the file. Without `local` it gives no event.
  LocationCursor(const trace::Archive& archive, const EventFile& file,
                 std::shared_ptr<const trace::LocalDefinitions> local, trace::Findings& findings,
                 std::size_t portion_bytes = SIZE_MAX);

  /// Moves to the next event. Returns false at the end.
  bool next();
  [[nodiscard]] const EventData& event() const { return event_; }
  /// Whether events were lost to damage right before this one.
  [[nodiscard]] bool follows_gap() const { return follows_gap_; }

 private:
  bool next_portion();
  void end_chunk(const std::optional<format::Fault>& fault, std::uint64_t sound_events);
  bool decode(std::size_t index);

  const trace::Archive& archive_;
  EventFile file_;  ///< `first_chunk` is the next to start.
  std::shared_ptr<const trace::LocalDefinitions> local_;
  trace::Findings& findings_;
  std::size_t portion_bytes_;
  format::ChunkReader chunk_;
  bool in_chunk_ = false;
  EventNumbering numbering_;
  format::Buffer<std::int64_t> times_;
  std::size_t next_index_ = 0;
  std::size_t next_attribute_list_ = 0;
  bool follows_gap_ = false;
  EventData event_;
};

/// The events that a plan's filter keeps, in time order across its locations; at equal times, in their order.
class MergedCursor {
 public:
  explicit MergedCursor(ScanPlan plan);
  MergedCursor(const MergedCursor&) = delete;
  MergedCursor& operator=(const MergedCursor&) = delete;
  ~MergedCursor() = default;

  /// Null at the end.
  const EventData* next();
  [[nodiscard]] const trace::Findings& findings() const { return plan_.findings; }

 private:
  struct Waiting {
    Ticks time;
    std::size_t cursor;
    auto operator<=>(const Waiting&) const = default;
  };

  void advance(std::size_t cursor);

  ScanPlan plan_;
  std::vector<std::unique_ptr<LocationCursor>> cursors_;
  std::vector<Waiting> heap_;
  std::optional<std::size_t> current_;
};

}  // namespace otfmill::scan
