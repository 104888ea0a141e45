#pragma once

// Who waits for whom in MPI calls.

#include <cstdint>
#include <vector>

#include "analysis/declaration.hpp"
#include "match/mpi_traffic.hpp"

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

/// The wait states of the whole trace, for all analyses of a scanner to share.
class WaitStates {
 public:
  explicit WaitStates(scan::Scanner& scanner)
      : archive_(scanner.archive()), matcher_(scanner.shared<match::MpiMatcher>()) {}

  // These are known after the first pass.
  [[nodiscard]] const match::MpiTraffic& traffic() const { return matcher_.traffic(); }
  /// At most one for each call: its longest. By location, and then by time.
  const std::vector<WaitState>& all();

 private:
  const trace::Archive& archive_;
  const match::MpiMatcher& matcher_;
  std::optional<std::vector<WaitState>> states_;
};

Declaration declare_waits();

enum class WaitsBy : std::uint8_t { pair, pattern, peer };

Start start_waits(WaitsBy by = WaitsBy::pair);

}  // namespace otfmill::analysis
