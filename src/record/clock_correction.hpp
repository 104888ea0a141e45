#pragma once

// From each process's clock to rank 0's, whose ticks are those of the archive.

#include <cstdint>
#include <vector>

#include "otfmill/record_kinds.hpp"
#include "record/journal.hpp"

namespace otfmill::record {

double ticks_per_second(const ClockReading& first, const ClockReading& last);
double ticks_per_second(const Journal& journal);

class ClockCorrection {
 public:
  /// For a process that shares rank 0's clock.
  ClockCorrection() = default;
  /// `leader` measured the offsets on behalf of its host.
  ClockCorrection(const Journal& leader, double reference_ticks_per_second);

  /// None or two.
  [[nodiscard]] const std::vector<definition::ClockOffset>& offsets() const { return offsets_; }
  /// Rounds as a reader does.
  [[nodiscard]] std::uint64_t operator()(std::uint64_t ticks) const;

 private:
  std::vector<definition::ClockOffset> offsets_;
};

}  // namespace otfmill::record
