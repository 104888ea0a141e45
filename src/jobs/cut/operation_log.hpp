#pragma once

// Joins the records of one location into operations: a send, a receive, a part in a collective, and so on.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "jobs/cut/sides.hpp"
#include "trace/archive.hpp"

namespace otfmill::jobs {

/// The nth operation of one party in a series belongs with the nth of every other party.
struct OperationSeries {
  enum class Kind : std::uint8_t { messages, collectives, window_collectives, program };

  Kind kind{};
  std::uint32_t communicator = 0;  ///< Or a window, or the program's process.
  std::uint32_t tag = 0;           ///< Or the kind of collective.
  std::uint32_t sender = 0;
  std::uint32_t receiver = 0;

  auto operator<=>(const OperationSeries&) const = default;
};

/// A process in a collective, or else 0 for what begins (a send) and 1 for what ends (a receive).
using SeriesParty = std::pair<OperationSeries, std::uint32_t>;

struct RecordPlace {
  std::uint64_t position;
  std::uint32_t location;
  Side side;
};

/// What ties an operation's records together.
struct OperationHandle {
  enum class Kind : std::uint8_t { request, probed_message, collective, window_collective, io };

  Kind kind{};
  std::uint64_t id = 0;
  std::uint32_t file = 0;

  auto operator<=>(const OperationHandle&) const = default;
};

struct OpenOperation {
  OperationHandle handle{};
  std::int64_t time = 0;  ///< Of its posting.
  /// The first is its posting.
  std::vector<RecordPlace> records{};
  std::optional<SeriesParty> party{};
  /// Whether the record that tells its partners is in the cut. Its other records can be moved to the edges.
  bool inside = false;

  /// Takes on the records of its completion.
  void join(const OpenOperation& later);
};

/// One operation, or several in a row that have no record in the cut.
struct ClosedOperations {
  std::int64_t time;
  RecordPlace posting;
  std::uint64_t count;
  /// In the `records` of the posting location's log.
  std::size_t first_record;
  std::uint32_t records;
  bool inside;
};

class OperationLog {
 public:
  OperationLog(const trace::Archive& archive, const trace::Filter& filter, const trace::Location& location);

  static scan::EventKinds kinds();
  void add(const scan::Piece& piece);
  void close(const OpenOperation& operation);
  /// Those that this location never completes.
  std::vector<OpenOperation> take_open();

  std::map<SeriesParty, std::vector<ClosedOperations>> closed;
  std::vector<RecordPlace> records;
  /// Completions of what another thread may have posted.
  std::vector<OpenOperation> strays;
  /// The records in the cut of operations without partners, whose other records are not.
  std::vector<RecordPlace> dropped;

 private:
  void add(const scan::EventColumns& events, const scan::OtherEvent& other);
  [[nodiscard]] OpenOperation here(OperationHandle handle, std::optional<SeriesParty> party = {}) const;
  [[nodiscard]] std::optional<SeriesParty> channel(CommId communicator, std::uint32_t peer, std::uint32_t tag,
                                                   bool receives) const;
  [[nodiscard]] SeriesParty collective(CommId communicator, CollectiveOp operation) const;
  void post(OpenOperation operation);
  std::optional<OpenOperation> take(OperationHandle handle);
  void complete(OpenOperation completion);
  void cancel(OperationHandle handle);
  void test(OperationHandle handle);
  void probe(const event::MpiProbe& probe);
  void merge_neighbours(std::vector<ClosedOperations>& list) const;

  const trace::Archive& archive_;
  const trace::Location& location_;
  bool selected_;
  WindowSides sides_;
  RecordPlace place_{};
  std::int64_t time_ = INT64_MIN;
  std::map<OperationHandle, OpenOperation> open_;
  std::vector<OpenOperation> abandoned_;
  /// The positions at which `open_` and `abandoned_` were posted.
  std::set<std::uint64_t> open_postings_;
  /// Probes in the cut that wait for their channel's next receive.
  std::map<SeriesParty, std::vector<RecordPlace>> probes_;
};

}  // namespace otfmill::jobs
