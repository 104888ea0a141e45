#pragma once

#include <cstdint>
#include <vector>

#include "format/buffer.hpp"
#include "otfmill/record_kinds.hpp"
#include "record/journal.hpp"

namespace otfmill::record {

/// The last event that has a call stack.
struct LastContext {
  enum class Event : std::uint8_t { enter, leave, sample };
  CallingContextId id;
  Event event{};
};

/// The events at the start of a chunk that can be trusted: they decode, their time does not go back, and the journal
/// defines all that they refer to.
struct WholeEvents {
  WholeEvents() = default;
  /// `chunk` begins with room for a header, which is not read. `ticks_before` is the time of the event before it.
  WholeEvents(format::ByteSpan chunk, const Journal& journal, std::uint64_t ticks_before);

  std::size_t end = 0;  ///< The offset after the last of them.
  std::uint64_t count = 0;
  std::uint64_t last_ticks = 0;
  bool lacks_definition = false;  ///< The next event refers to something that the journal does not have.
  /// The calls that begin among them and do not end.
  std::vector<RegionId> open_regions;
  LastContext last_context;

 private:
  void follow_calls(const detail::Record& record);
};

}  // namespace otfmill::record
