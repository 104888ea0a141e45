#include "record/archive_assembly.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "format/file.hpp"
#include "format/wire.hpp"
#include "record/file_system.hpp"

namespace otfmill::record {

ArchiveAssembly::ArchiveAssembly(RecordingPaths paths, const Journal& first)
    : paths_(std::move(paths)),
      definitions_(first.ranks),
      ticks_per_second_(ticks_per_second(first)),
      first_reading_(first.clock.front()),
      longest_definition_bytes_(first.ranks * format::max_packed_bytes) {
  first_reading_.ticks = static_cast<std::int64_t>(ClockCorrection(first, ticks_per_second_)(first_reading_.ticks));
  anchor_.event_chunk_bytes = event_chunk_bytes;
  anchor_.creator = "otfmill " OTFMILL_RECORDER_VERSION;
  anchor_.trace_id = std::hash<std::string>{}(first.host) ^ first_reading_.realtime_ns;
}

LocalDefinitions ArchiveAssembly::add_process(std::int64_t rank, const Journal& journal, const EventTotals& totals) {
  LocalDefinitions local{.tables = definitions_.add_process(rank, journal)};
  for (std::uint32_t thread = 0; thread < totals.events.size(); ++thread)
    definitions_.add_thread(rank, thread, totals.events[thread]);
  anchor_.location_count += totals.events.size();
  longest_definition_bytes_ = std::max(longest_definition_bytes_, local.most_bytes());
  if (!journal.usable()) return local;

  if (!journal.offsets.empty()) corrections_.try_emplace(rank, journal, ticks_per_second_);
  const auto measured = corrections_.find(journal.clock_leader);
  const ClockCorrection correction = measured != corrections_.end() ? measured->second : ClockCorrection();
  local.offsets = correction.offsets();
  if (std::any_of(totals.events.begin(), totals.events.end(), std::identity())) {
    begin_ = std::min(begin_, correction(journal.clock.front().ticks));
    end_ = std::max(end_, correction(totals.end_ticks));
  }
  return local;
}

bool ArchiveAssembly::knows_clock_of(const Journal& journal) const {
  return journal.clock_leader == 0 || corrections_.contains(journal.clock_leader);
}

definition::ClockProperties ArchiveAssembly::clock_properties() const {
  const auto ticks_before = static_cast<double>(first_reading_.ticks - static_cast<std::int64_t>(begin_));
  const std::int64_t nanoseconds_before = std::llround(ticks_before / ticks_per_second_ * 1e9);
  return {.timer_resolution = static_cast<std::uint64_t>(std::llround(ticks_per_second_)),
          .global_offset = begin_,
          .trace_length = end_ - begin_,
          .realtime_timestamp = static_cast<std::uint64_t>(first_reading_.realtime_ns - nanoseconds_before)};
}

void ArchiveAssembly::write(const std::string& description) {
  if (begin_ > end_) begin_ = end_ = first_reading_.ticks;  // No rank has an event.
  anchor_.description = description;
  anchor_.definition_chunk_bytes =
      std::clamp(std::bit_ceil(longest_definition_bytes_), event_chunk_bytes, largest_chunk_bytes);
  anchor_.definition_count =
      definitions_.write(paths_.archive().definitions(), anchor_.definition_chunk_bytes, clock_properties());
  // The anchor appears in one step.
  const std::string draft = paths_.unfinished() + "/anchor";
  format::write_file(draft, format::encode_anchor(anchor_));
  move_file(draft, paths_.archive().anchor());
}

}  // namespace otfmill::record
