#pragma once

// The active messages of a trace, each joined with the runs of its handler. format/active_message_encoding.hpp says
// how they are stored. Locations are indices in `Locations`, regions in `Regions`; ranks are those of MPI_COMM_WORLD.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "otfmill/options.hpp"
#include "scan/scan.hpp"
#include "trace/archive.hpp"

namespace otfmill::match {

struct MessageIssue {
  std::uint64_t id = 0;
  std::uint64_t parent = 0;  ///< 0 if it has none.
  std::uint64_t bytes = 0;
  std::int64_t time_ns = 0;
  std::uint32_t location = 0;
  std::optional<std::uint32_t> handler;      ///< A region.
  std::optional<std::uint32_t> destination;  ///< A rank; none for a broadcast.
};

struct HandlerRun {
  std::uint64_t id = 0;
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns;
  std::uint32_t location = 0;
  std::uint32_t handler = 0;  ///< A region.
};

/// One run of a handler, or a message that was never handled. At least one of `issue` and `run` is there.
struct ActiveMessage {
  std::optional<MessageIssue> issue;
  std::optional<HandlerRun> run;
  /// How often its id was forwarded.
  std::uint32_t hops = 0;

  [[nodiscard]] std::uint64_t id() const { return issue ? issue->id : run->id; }
  [[nodiscard]] std::optional<std::uint32_t> handler() const { return run ? run->handler : issue->handler; }
  /// The rank that handled it, or else the one that was meant to.
  [[nodiscard]] std::optional<std::uint32_t> destination(const trace::Locations& locations) const {
    if (run && locations[run->location].rank) return locations[run->location].rank;
    return issue ? issue->destination : std::nullopt;
  }
};

struct Hop {
  std::uint64_t id = 0;
  std::int64_t time_ns = 0;
  std::uint32_t location = 0;
  std::optional<std::uint32_t> next;  ///< A rank.
};

struct Flush {
  std::int64_t time_ns = 0;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> messages;
  std::uint32_t location = 0;
  std::optional<std::uint32_t> destination;  ///< A rank.
};

struct RuntimeCounts {
  std::optional<std::uint64_t> sent;
  std::optional<std::uint64_t> handled;
  std::optional<std::uint64_t> pending_bytes;
};

struct RuntimeBarrier {
  std::uint32_t location = 0;
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns;
  RuntimeCounts at_start;
  RuntimeCounts at_end;
};

struct ActiveTraffic {
  /// By id, and then by location.
  std::vector<ActiveMessage> messages;
  /// By id, and then by time.
  std::vector<Hop> hops;
  /// By location, in the order of their events.
  std::vector<Flush> flushes;
  std::vector<RuntimeBarrier> barriers;
  scan::ScanReport report;
};

/// Whether the definitions allow for any. It reads no events.
bool has_active_messages(const trace::Archive& archive);

/// Reads every location but the sensors, whatever the options select.
ActiveTraffic read_active_traffic(const trace::Archive& archive, const ReadOptions& options);

/// A line for each kind of oddity that there is, with its count.
std::vector<std::string> describe_oddities(const ActiveTraffic& traffic);

/// Whether the filter keeps the message's handler, and the location of its issue or of its run. Time plays no part.
bool keeps_either_end(const trace::Filter& filter, const ActiveMessage& message);

}  // namespace otfmill::match
