// What matching works on, step by step: records, operations, and waits. Locations are indices in `Locations`, and
// regions in `Regions`.
#pragma once

#include "match/roles.hpp"
#include "scan/spools.hpp"

namespace otfmill::match {

/// An event that takes part in communication or synchronisation, or a whole call that does. What its kind lacks is 0.
struct Record {
  /// These say more than the event's kind.
  enum Flags : std::uint8_t { matched_probe = 1, posted_earlier = 2, neighbourhood = 4 };

  /// Its time, but never before that of an earlier event of its thread.
  std::int64_t turn = 0;
  std::uint64_t event = 0;
  /// How far its own time is before `turn`.
  std::int64_t setback = 0;
  /// A request, a message or a sequence number; for a whole call, its self time.
  std::uint64_t id = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_received = 0;  ///< For a matched receive's request, the message.
  /// Of the call that it stands in. Without a role, that has only its `call_event`, and no length.
  std::uint64_t call_event = 0;
  std::int64_t call_start = 0;
  std::int64_t call_end = 0;
  std::uint32_t region = no_index;
  std::uint32_t location = 0;
  std::uint32_t context = 0;      ///< A communicator, window, team or lock.
  std::uint32_t tag = 0;          ///< Or a collective's operation, or the order of a lock's acquisition.
  std::uint32_t peer = no_index;  ///< A location; for a neighbourhood, a group's id.
  std::uint16_t flags = 0;
  std::uint16_t code = 0;  ///< Its `EventKind`; for a whole call, `enter` if it is timed at its start and else `leave`.

  [[nodiscard]] EventKind kind() const { return static_cast<EventKind>(code); }
  [[nodiscard]] std::int64_t time() const { return turn - setback; }
  [[nodiscard]] scan::SortKey order() const { return {turn, location, static_cast<std::int64_t>(event)}; }
};

/// An MPI call. A record outside any gets one without length or region.
struct Call {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t work = 0;  ///< The thread's time outside MPI before it, where that is wanted.
  std::uint32_t location = 0;
  std::uint32_t region = no_index;
};

/// A send, a receive, a probe, or one process's part in a collective.
struct Operation {
  enum Flags : std::uint8_t {
    posted_earlier = Record::posted_earlier,
    neighbourhood = Record::neighbourhood,
    probe = 8,        ///< It waits for the message that the next receive will take.
    alone = 16,       ///< A collective of one process.
    management = 32,  ///< A collective that moves no data, or is on a window or a file.
    unlisted = 64,    ///< No collective of MPI's own records.
  };

  /// Among the process's sends or receives, in the order of posting; for a collective, in its communicator.
  std::uint64_t sequence = 0;
  /// Of the record that names the peer: a send's start, and a receive's or a collective's completion.
  std::uint64_t event = 0;
  std::uint64_t call_event = 0;
  std::int64_t time = 0;
  std::uint64_t bytes = 0;  ///< As recorded: see `is_plausible_length`.
  std::uint64_t bytes_received = 0;
  std::uint32_t communicator = 0;
  std::uint32_t tag = 0;
  /// Who stands for the other rank, or for a collective's root. Another thread of that process may have done the work.
  std::uint32_t peer = no_index;
  std::uint32_t flags = 0;
  /// They are the same if it blocks. A send that is never completed has no region in `completing`.
  Call posting;
  Call completing;

  [[nodiscard]] CollectiveOp operation() const { return static_cast<CollectiveOp>(tag); }
  [[nodiscard]] std::uint64_t channel() const { return std::uint64_t{communicator} << 32 | tag; }
  /// Sends and receives have equal sums of these only if each channel has as many of both.
  [[nodiscard]] std::uint64_t fingerprint() const {
    constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15U;
    std::uint64_t bits = (channel() ^ odd) * odd;
    bits = (bits ^ bits >> 32) * odd;
    return (flags & probe) != 0 ? 0 : bits ^ bits >> 29;
  }
  [[nodiscard]] scan::SortKey order() const { return {static_cast<std::int64_t>(sequence), posting.location, 0}; }
};

inline bool is_probe(const Operation* end) { return end != nullptr && (end->flags & Operation::probe) != 0; }

/// Whether a send's call lasted from before its receive was posted until after. Only then does a trace show that it may
/// have needed the receiver.
inline bool awaits_receiver(const Operation& send, const Operation& receive) {
  return (receive.flags & (Operation::probe | Operation::posted_earlier)) == 0 && send.completing.region != no_index &&
         send.completing.start < receive.posting.start && receive.posting.start < send.completing.end;
}

/// Of two equally long waits in one call, the earlier pattern counts.
enum class WaitPattern : std::uint32_t {  // NOLINT(performance-enum-size): a `Wait` must have no padding.
  late_sender,
  late_receiver,
  wait_at_barrier,
  wait_at_nxn,
  late_broadcast,
  early_reduce,
  wait_at_thread_barrier,
  lock_contention,
  idle_thread,
  thread_join,
  wait_for_device,
  /// In MPI_Init, MPI_Finalize, scans, and collectives on communicators, windows and files; a thread before it is made;
  /// a device without work. Causes and the critical path follow these, but no total includes them.
  management,
};

/// A time in which a location could not go on, because a peer had not yet got far enough.
struct Wait {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint32_t location = 0;
  std::uint32_t peer = 0;
  std::uint32_t region = no_index;  ///< Of the call that waits, if there is one.
  WaitPattern pattern{};

  [[nodiscard]] scan::SortKey order() const { return {end, start, location}; }
};

/// One of the reasons that a call may have had to wait. The first in order is the one that counts.
struct Candidate {
  Wait wait;
  std::int64_t overshoot = 0;  ///< How long after the call's end the peer came, by the clocks.

  [[nodiscard]] scan::SortKey order() const {
    return {wait.start, -(wait.end + overshoot), static_cast<std::int64_t>(wait.pattern) << 32 | wait.peer};
  }
};

/// Some tracers write garbage for a length. No message holds more than 256 TiB.
constexpr bool is_plausible_length(std::uint64_t bytes) { return bytes <= std::uint64_t{1} << 48; }

/// Whether it makes or frees a communicator, a window or a file, rather than moving data.
constexpr bool is_management(CollectiveOp operation) { return operation >= CollectiveOp::create_handle; }

}  // namespace otfmill::match
