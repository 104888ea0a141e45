#pragma once

#include "analysis/comm/volumes.hpp"
#include "match/oddities.hpp"
#include "match/roles.hpp"
#include "scan/consumer.hpp"

namespace otfmill::analysis {

struct CollectiveTotals {
  std::int64_t operations = 0;
  Volume sent;  ///< Its messages are calls.
  Volume received;
  base::Int128 time = 0;

  void operator+=(const CollectiveTotals& more) {
    operations += more.operations;
    sent += more.sent;
    received += more.received;
    time += more.time;
  }
};

using ByOperation = std::map<CollectiveOp, CollectiveTotals>;

/// Of one location.
struct CollectiveCounts {
  /// By communicator and operation. `operations` is not counted.
  std::map<std::pair<std::uint32_t, CollectiveOp>, CollectiveTotals> series;
  /// The parts whose calls end in a later piece, with the positions of those calls' Enters.
  std::vector<std::pair<std::pair<std::uint32_t, CollectiveOp>, std::uint64_t>> in_open_calls;
  std::uint64_t garbage = 0;
  bool has_requests = false;

  static auto fields(auto& it) { return std::tie(it.series, it.garbage, it.has_requests); }
};

/// Sums the collectives of a whole trace without matching them, in memory that does not grow with their number.
class CollectiveCounter final : public scan::PerLocation<CollectiveCounts> {
 public:
  explicit CollectiveCounter(scan::Scanner& scanner);

  std::unique_ptr<scan::Worker> make_worker(unsigned thread) override;

  /// Nothing if some do not block: only matching finds their times.
  [[nodiscard]] std::optional<std::pair<ByOperation, match::Oddities>> totals() const;

 private:
  class PieceCounter;

  const trace::Archive& archive_;
  const match::Roles& roles_;
};

}  // namespace otfmill::analysis
