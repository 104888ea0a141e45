#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "scan/event_columns.hpp"
#include "trace/filter.hpp"

namespace otfmill::scan {

/// How much a consumer depends on one location.
enum class Reach : std::uint8_t {
  none,
  peer,      ///< It is not selected, but it bears on those that are. If its files are damaged, the scan does without.
  selected,  ///< Damage to its files is refused, unless the archive is being salvaged.
};

/// What a scan does with Enters and Leaves. The less, the faster it is.
enum class CallDetail : std::uint8_t {
  none,     ///< Chunks outside the window are not even read.
  checked,  ///< They are paired, so that anomalies are found, but `Piece::calls` is not filled.
  rows,     ///< `Piece::calls` has at least the calls that overlap the window, and tells each event's call there.
};

enum class OwnerDetail : std::uint8_t { none, frames, switches };

/// What a piece must hold, beyond each event's time, kind and region.
struct Contents {
  /// Pieces that lie wholly outside it, in nanoseconds, may lack samples, events and attributes.
  trace::Window window{};
  bool samples = false;
  EventKinds events{};
  bool attributes = false;
  CallDetail calls = CallDetail::none;
  OwnerDetail owners = OwnerDetail::none;

  /// All that can be decoded, so that all damage and every anomaly is found.
  static Contents everything(CallDetail calls, trace::Window window = {}) {
    return {window, true, EventKinds::every(), true, calls};
  }

  void add(const Contents& other) {
    window = {std::min(window.from, other.window.from), std::max(window.to, other.window.to)};
    samples |= other.samples;
    events |= other.events;
    attributes |= other.attributes;
    owners = std::max(owners, other.owners);
    calls = std::max({calls, other.calls, owners != OwnerDetail::none ? CallDetail::checked : CallDetail::none});
  }
};

/// In what order, and in what units of work, threads take the chunks.
enum class Order : std::uint8_t {
  /// Only each location's first and last chunk, unless another consumer needs more.
  ends_only,
  /// Location after location. A unit is one chunk, or several small files.
  by_location,
  /// The same, but small chunks of a file are put together too, for output that has a block for each unit.
  in_blocks,
  /// Host after host, and within a host by the chunks' first times.
  by_time,
  /// A unit is a whole location.
  whole_locations,
};

/// What a consumer asks of a scan. With several consumers, each location is decoded for all that read it.
struct Needs {
  Contents contents{};
  /// By location. If it is empty, the consumer reads the selected ones. It reads none beyond its end.
  std::vector<Reach> locations{};
  Order order = Order::by_location;
  /// By location, unless it is empty: those with the same number must be read by the same MPI rank.
  std::vector<std::uint32_t> together{};
  /// Whether MPI ranks may read parts of one location.
  bool splits = false;
  /// Whether all MPI ranks merge the partial results, and not only the leader, as they must to plan a further pass.
  bool merged_everywhere = false;
  /// Unless this is cleared, salvaging fails where events need global definitions that were lost to damage.
  bool names = true;

  static Needs nothing() {
    return {.locations = {Reach::none}, .order = Order::ends_only, .splits = true, .names = false};
  }
};

/// The selected locations, and as peers those others for which `is_peer(location)` holds.
template <class IsPeer>
std::vector<Reach> with_peers(const trace::Archive& archive, const trace::Filter& filter, IsPeer is_peer) {
  std::vector<Reach> reach;
  for (const trace::Location& location : archive.locations()) {
    const Reach otherwise = is_peer(location) ? Reach::peer : Reach::none;
    reach.push_back(filter.locations[location.index] != 0 ? Reach::selected : otherwise);
  }
  return reach;
}

inline std::vector<Reach> only_selected(const trace::Archive& archive, const trace::Filter& filter) {
  return with_peers(archive, filter, [](const trace::Location& /*location*/) { return false; });
}

}  // namespace otfmill::scan
