#pragma once

// Who waits for whom in MPI calls.

#include <cstdint>
#include <vector>

#include "analysis/result.hpp"
#include "match/mpi_traffic.hpp"
#include "table/batch.hpp"

namespace otfmill::analysis {

/// Of two equally long waits in one call, the earlier pattern counts.
enum class WaitPattern : std::uint8_t {
  late_sender,
  late_receiver,
  wait_at_barrier,
  wait_at_nxn,
  late_broadcast,
  early_reduce,
  /// In MPI_Init, MPI_Finalize, or the making or freeing of a communicator, window or file. The critical path
  /// follows these; `waits` does not list them.
  management,
};

/// The first part of an MPI call, in which it could not go on because a peer had not yet begun its own.
struct WaitState {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t location = 0;  ///< In `Locations`, as is `peer`.
  std::uint32_t peer = 0;
  std::uint32_t region = 0;  ///< In `Regions`.
  WaitPattern pattern{};
};

/// At most one for each call: its longest. By location, and then by time.
std::vector<WaitState> find_wait_states(const trace::Archive& archive, const match::MpiTraffic& traffic);

/// `pattern`, `location`, `rank`, `name`, `count`, `wait_ns`, `peer` (a world rank), `peer_location`. Longest first.
table::Batch sum_waits(const trace::Archive& archive, const trace::Filter& filter,
                       const std::vector<WaitState>& wait_states);

/// Reads the trace, and sums its waits.
Result waits(const trace::Archive& archive, const ReadOptions& read);

}  // namespace otfmill::analysis
