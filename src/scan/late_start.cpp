#include "scan/late_start.hpp"

#include <algorithm>

#include "scan/slices.hpp"

namespace otfmill::scan {
namespace {

/// What the first events of locations show. Clock offsets are too small to matter.
struct FirstTimes {
  void add(std::span<const std::uint64_t> ticks) {
    some_start_later |= !ticks.empty() && ticks[0] != 0;
    for (const std::uint64_t time : ticks) {
      ++(time == 0 ? zeros : others);
      if (time != 0) first = std::min(first, time);
      last = std::max(last, time);
    }
  }

  [[nodiscard]] bool are_late(const trace::Clock& clock) const {
    const trace::Int128 end = std::max(trace::Int128{clock.origin.value} + clock.length, trace::Int128{last});
    const trace::Int128 hours = first / (trace::Int128{clock.ticks_per_second} * 3600);
    // A real call may well last for hours, but hardly for a week.
    return hours > 0 && first > (hours < 7 * 24 ? 10'000 : 100) * (end - first);
  }

  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;
  std::uint64_t zeros = 0;
  std::uint64_t others = 0;
  bool some_start_later = false;
};

std::optional<Ticks> ask_all_locations(const trace::Archive& archive) {
  constexpr std::size_t head_bytes = 16 << 10;
  FirstTimes times;
  format::ChunkReader reader;
  for (const trace::Location& location : archive.locations()) {
    const std::uint64_t bytes = archive.storage().size_if_present(archive.paths().events(location.id)).value_or(0);
    if (bytes == 0) continue;
    SliceReader(archive, location.id, bytes).read(0, head_bytes, reader);
    times.add(reader.frames().ticks);
    if (!times.are_late(archive.clock())) return std::nullopt;
  }
  // Threads that all begin at 0, and have little else, are simply in very long calls.
  const bool is_odd = times.others > 0 && (times.some_start_later || times.others >= 8 * times.zeros);
  return is_odd ? std::optional(Ticks{times.first}) : std::nullopt;
}

}  // namespace

std::optional<Ticks> LateStart::find(const trace::Archive& archive, std::span<const std::uint64_t> own_ticks) {
  FirstTimes own;
  own.add(own_ticks);
  if (!own.are_late(archive.clock())) return std::nullopt;
  std::call_once(once_, [&] { found_ = ask_all_locations(archive); });
  return found_;
}

}  // namespace otfmill::scan
