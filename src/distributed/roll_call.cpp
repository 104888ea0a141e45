#include "distributed/roll_call.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "otfmill/error.hpp"

namespace otfmill::distributed {

void RollCall::begin_round(const Standing& own) {
  static_assert(std::has_unique_object_representations_v<Standing>);
  sum_ = own;
  since_round_began_.lap();
  MPI_Iallreduce(MPI_IN_PLACE, &sum_, sizeof sum_ / sizeof(std::uint64_t), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD,
                 &round_);
}

bool RollCall::round_has_ended() {
  int ended = 0;
  MPI_Test(&round_, &ended, MPI_STATUS_IGNORE);
  return ended != 0;
}

const Standing* RollCall::poll(const Standing& own) {
  constexpr double seconds_between_rounds = 0.05;
  if (round_ != MPI_REQUEST_NULL) return round_has_ended() ? &sum_ : nullptr;
  if (since_round_began_.seconds() >= seconds_between_rounds) begin_round(own);
  return nullptr;
}

Standing RollCall::await_all(const Standing& own, const std::function<void(const Standing&)>& on_round,
                             const std::function<bool()>& interrupted) {
  constexpr double longest_nap_seconds = 0.001;
  constexpr double patience_seconds = 0.5;
  while (true) {
    if (round_ == MPI_REQUEST_NULL) begin_round(own);
    const base::Stopwatch waiting;
    base::Stopwatch since_interruption;
    // MPI_Wait would spin on a CPU that another rank's threads could use.
    while (!round_has_ended()) {
      if (!interrupted()) since_interruption.lap();
      if (since_interruption.seconds() > patience_seconds) throw Error("interrupted");
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waiting.seconds() / 8, longest_nap_seconds)));
    }
    if (sum_.working == 0) return sum_;
    on_round(sum_);
  }
}

}  // namespace otfmill::distributed
