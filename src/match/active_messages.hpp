#pragma once

// The active messages of a trace, each joined with the runs of its handler. format/active_message_encoding.hpp says
// how they are stored. Locations are indices in `Locations`, regions in `Regions`; ranks are those of MPI_COMM_WORLD.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scan/scanner.hpp"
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
  base::Notes oddities;
};

/// Whether the definitions allow for any. It reads no events.
bool has_active_messages(const trace::Archive& archive);

/// What one location holds.
struct ActiveRecords {
  struct OpenCall {
    std::size_t index;  ///< In `runs` or in `barriers`.
    bool is_barrier;
  };

  std::vector<MessageIssue> issues;
  std::vector<HandlerRun> runs;
  std::vector<Hop> hops;
  std::vector<Flush> flushes;
  std::vector<RuntimeBarrier> barriers;
  /// The handlers and barriers that have not ended yet, by the positions of their Enters.
  std::map<std::uint64_t, OpenCall> open;

  void renumber(const scan::Renumbering& theirs);
  static auto fields(auto& it) { return std::tie(it.issues, it.runs, it.hops, it.flushes, it.barriers); }
};

class EncodingIds;

/// Reads every thread, whatever is selected.
class ActiveMatcher final : public scan::PerLocation<ActiveRecords> {
 public:
  explicit ActiveMatcher(const scan::Scanner& scanner);

  void in_order(const scan::Piece& piece) override;
  void finish() override;
  [[nodiscard]] const ActiveTraffic& traffic() const { return traffic_; }

 private:
  const trace::Regions& regions_;
  std::shared_ptr<const EncodingIds> ids_;
  ActiveTraffic traffic_;
};

/// Whether the filter keeps the message's handler, and the location of its issue or of its run. Time plays no part.
bool keeps_either_end(const trace::Filter& filter, const ActiveMessage& message);

}  // namespace otfmill::match
