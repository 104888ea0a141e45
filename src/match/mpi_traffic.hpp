#pragma once

// All MPI communication of a trace, matched. MPI's ordering rule counts from the start of the run and a message's
// partner may be anywhere, so this is always of the whole trace: a selection applies to what is made from it.

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "match/oddities.hpp"
#include "scan/scanner.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::match {

/// In place of an index, where there is no such location, region, call or message end.
constexpr std::uint32_t no_index = UINT32_MAX;

/// A call of an MPI function that communicates. A record outside any such call gets one without length or region.
struct MpiCall {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t location = 0;       ///< In `Locations`.
  std::uint32_t region = no_index;  ///< In `Regions`.
  std::uint64_t event = 0;          ///< The position of the Enter of the innermost call, of whatever kind; or 0.
};

/// What sends, receives and parts in collectives have in common.
struct MpiOperation {
  /// Of the record that names the peer: a send's start, and a receive's or a collective's completion.
  std::uint64_t event = 0;
  std::int64_t time_ns = 0;
  std::uint32_t location = 0;  ///< In `Locations`, as is `peer`.
  /// Who stands for the other rank, or for a collective's root. Another thread of that process may have done the work.
  std::uint32_t peer = no_index;
  CommId communicator;
  /// In `MpiTraffic::calls`. They are the same if the operation blocks. A send may never be completed.
  std::uint32_t posting_call = no_index;
  std::uint32_t completing_call = no_index;
};

/// A send or a receive.
struct MessageEnd : MpiOperation {
  std::uint32_t tag = 0;
  /// A send's receive in `MpiTraffic::receives`, or a receive's send in `sends`; `no_index` if it is unmatched.
  std::uint32_t partner = no_index;
  std::uint64_t bytes = 0;  ///< As recorded: see `is_plausible_length`.
};

/// One process's part in a collective operation.
struct CollectivePart : MpiOperation {
  CollectiveOp operation{};
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

/// One collective operation: the parts from `begin` up to `end` in `MpiTraffic::collective_parts`.
struct Collective {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct MpiTraffic {
  std::vector<MpiCall> calls;
  /// By process, in the order of posting. Cancelled ones are left out.
  std::vector<MessageEnd> sends;
  std::vector<MessageEnd> receives;
  std::vector<CollectivePart> collective_parts;
  std::vector<Collective> collectives;
  /// The calls of MPI_Init or MPI_Init_thread, and of MPI_Finalize. In `calls`.
  std::vector<std::uint32_t> initializations;
  std::vector<std::uint32_t> finalizations;

  /// By location: the times of its first and last event, if it has any.
  std::vector<std::optional<trace::Window>> spans;
  /// Non-blocking receives and collectives that were posted and never completed, so that their peers are unknown.
  std::uint64_t uncompleted_requests = 0;
  /// Unmatched ends, receives before their sends, garbage lengths, and collectives that lack some of their ranks.
  base::Notes oddities;
};

/// A region's name as `mpi_wait`, whether the tracer wrote `MPI_Wait`, `MPI_Wait()` or `mpi_wait_`.
std::string mpi_function_name(std::string_view region_name);

/// Whether it makes or frees a communicator, a window or a file, rather than moving data.
constexpr bool is_management(CollectiveOp operation) { return operation >= CollectiveOp::create_handle; }

/// Any of the MPI records. What its kind lacks is left as it is here.
struct MpiRecord {
  std::uint64_t event = 0;
  std::int64_t time_ns = 0;
  std::uint64_t request = 0;
  std::uint64_t bytes = 0;  ///< A message's length, or what a collective sent.
  std::uint64_t bytes_received = 0;
  std::uint32_t location = 0;
  std::uint32_t peer = no_index;
  CommId communicator;
  std::uint32_t tag = 0;
  std::uint32_t call = no_index;
  EventKind kind{};
  CollectiveOp operation{};
};

/// One location's MPI records, and the calls that they stand in.
struct MpiLog {
  std::deque<MpiRecord> records;
  std::deque<MpiCall> calls;
  std::optional<trace::Window> span;
  /// By the position of its Enter: the records in a call that has yet to end.
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> awaiting_call;

  static auto fields(auto& it) { return std::tie(it.records, it.calls, it.span); }
};

enum class MpiRole : std::uint8_t { none, communication, initialization, finalization };

/// Reads every thread, whatever is selected.
class MpiMatcher final : public scan::PerLocation<MpiLog> {
 public:
  explicit MpiMatcher(const scan::Scanner& scanner);

  void in_order(const scan::Piece& piece) override;
  void finish() override;
  [[nodiscard]] const MpiTraffic& traffic() const { return traffic_; }

 private:
  const trace::Archive& archive_;
  std::vector<MpiRole> roles_;  ///< By defined region.
  MpiTraffic traffic_;
};

/// Whether the filter keeps the location and the MPI function of the send or of its receive. Time plays no part.
bool keeps_either_end(const trace::Filter& filter, const MpiTraffic& traffic, const MessageEnd& send);
/// The same for one operation alone.
bool keeps_operation(const trace::Filter& filter, const MpiTraffic& traffic, const MpiOperation& operation);

}  // namespace otfmill::match
