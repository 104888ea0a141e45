#include "scan/event_numbering.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace otfmill::scan {

EventNumbering EventNumbering::resumed_at(std::uint64_t position) {
  EventNumbering numbering;
  numbering.position_ = position;
  numbering.due_ = position;
  return numbering;
}

std::optional<format::Fault> EventNumbering::begin(const format::ChunkReader& chunk) {
  const std::uint64_t declared = chunk.first_declared();
  const bool has_header = declared != 0;
  if (has_header && (anchored_ ? declared != due_.value_or(declared) : declared < position_)) {
    return format::Fault{
        format::Fault::Kind::corrupt, chunk.extent().offset,
        fmt::format("a chunk starts at event {}, where {} is due", declared, due_.value_or(position_))};
  }
  if (!anchored_ && has_header) position_ = declared;
  return std::nullopt;
}

void EventNumbering::end(const format::ChunkReader& chunk, bool sound) {
  const std::uint64_t events = chunk.events_before() + chunk.frames().size() - chunk.events_skipped();
  due_.reset();
  if (sound && chunk.first_declared() != 0 && chunk.count_matches_header()) due_ = chunk.first_declared() + events;
  anchored_ = sound;
  if (sound) position_ += events;
}

trace::Damage event_damage(const format::ChunkReader& chunk, const format::Fault& fault,
                           std::uint64_t first_lost_event) {
  const char* const extent =
      chunk.extent().last ? "on" : "to the next sound chunk, and the ends of the calls open there";
  return {chunk.path(), fault, fmt::format("the events from {} {}", base::with_separators(first_lost_event), extent)};
}

}  // namespace otfmill::scan
