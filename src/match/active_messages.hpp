// The active messages of a trace, each joined with the runs of its handler. format/active_message_encoding.hpp says
// how they are stored. Locations are indices in `Locations`, and ranks are those of MPI_COMM_WORLD. Handlers are the
// ids of regions, which all MPI ranks agree on.
#pragma once

#include <map>

#include "match/oddities.hpp"
#include "match/records.hpp"

namespace otfmill::match {

/// In place of a number that the trace does not give.
constexpr std::uint64_t not_given = UINT64_MAX;

struct MessageIssue {
  std::uint64_t id = 0;
  std::uint64_t parent = 0;  ///< 0 if it has none.
  std::uint64_t bytes = 0;
  std::int64_t time_ns = 0;
  std::uint64_t location = 0;
  std::uint64_t handler = not_given;
  std::uint64_t destination = not_given;  ///< A rank; none for a broadcast.

  [[nodiscard]] scan::SortKey order() const {
    return {static_cast<std::int64_t>(id), time_ns, static_cast<std::int64_t>(location)};
  }
};

struct HandlerRun {
  std::uint64_t id = 0;
  std::int64_t start_ns = 0;
  std::uint64_t duration_ns = not_given;
  std::uint64_t location = 0;
  std::uint64_t handler = 0;

  [[nodiscard]] std::optional<std::int64_t> end_ns() const;
  [[nodiscard]] scan::SortKey order() const {
    return {static_cast<std::int64_t>(id), static_cast<std::int64_t>(location), start_ns};
  }
};

/// One run of a handler, or a message that was never handled. At least one of `issue` and `run` is not null.
struct ActiveMessage {
  const MessageIssue* issue;
  const HandlerRun* run;
  /// How often its id was forwarded.
  std::uint32_t hops;

  [[nodiscard]] std::uint64_t id() const { return issue != nullptr ? issue->id : run->id; }
  /// In `Regions`.
  [[nodiscard]] std::optional<std::uint32_t> handler(const trace::Regions& regions) const;
  /// The rank that handled it, or else the one that was meant to.
  [[nodiscard]] std::optional<std::uint32_t> destination(const trace::Locations& locations) const;
};

struct Hop {
  std::uint64_t id = 0;
  std::int64_t time_ns = 0;
  std::uint64_t location = 0;
  std::uint64_t next = not_given;  ///< A rank.

  [[nodiscard]] scan::SortKey order() const {
    return {static_cast<std::int64_t>(id), time_ns, static_cast<std::int64_t>(location)};
  }
};

struct Flush {
  std::uint64_t location = 0;
  std::uint64_t event = 0;
  std::int64_t time_ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t messages = not_given;
  std::uint64_t destination = not_given;  ///< A rank.

  [[nodiscard]] scan::SortKey order() const {
    return {static_cast<std::int64_t>(location), static_cast<std::int64_t>(event), 0};
  }
};

struct RuntimeBarrier {
  /// Sent, handled, and pending bytes.
  using Counts = std::array<std::uint64_t, 3>;

  std::uint64_t location = 0;
  std::uint64_t event = 0;
  std::int64_t start_ns = 0;
  std::uint64_t duration_ns = not_given;
  Counts at_start{};
  Counts at_end{not_given, not_given, not_given};

  [[nodiscard]] scan::SortKey order() const {
    return {static_cast<std::int64_t>(location), static_cast<std::int64_t>(event), 0};
  }
};

/// Whether the definitions allow for any. It reads no events.
bool has_active_messages(const trace::Archive& archive);

struct ActiveEncoding;

/// Reads every thread, whatever is selected. Where MPI ranks share the work, each gets some of the ids.
class ActiveMatcher final : public scan::Consumer {
 public:
  explicit ActiveMatcher(const scan::Scanner& scanner);

  std::unique_ptr<scan::Worker> make_worker(unsigned thread) override;
  void finish() override;

  /// By id, and then by location. Should an id be issued twice, its runs go to the first.
  Oddities each_message(const std::function<void(const ActiveMessage&)>& visit) const;

  /// By the rank that gets them.
  scan::Spools<Hop> hops;
  scan::Spools<Flush> flushes;
  scan::Spools<RuntimeBarrier> barriers;

 private:
  class PieceReader;

  /// The handlers and barriers of a location that have not ended yet, by the positions of their Enters.
  struct OpenCalls {
    std::map<std::uint64_t, HandlerRun> runs;
    std::map<std::uint64_t, RuntimeBarrier> barriers;
  };

  const scan::Scanner& scanner_;
  std::shared_ptr<const ActiveEncoding> encoding_;
  std::vector<OpenCalls> open_;
  scan::Spools<MessageIssue> issues_;
  scan::Spools<HandlerRun> runs_;
};

/// Whether the filter keeps the message's handler, and the location of its issue or of its run. Time plays no part.
bool keeps_either_end(const scan::Scanner& scanner, const ActiveMessage& message);

}  // namespace otfmill::match
