#pragma once

#include <mpi.h>

#include <optional>
#include <vector>

#include "record/journal.hpp"

namespace otfmill::record {

/// Waits without spinning, so that the ranks that still work have the cores.
void patient_barrier(MPI_Comm comm);

/// The ranks of one host share a clock, so the first of them compares it with rank 0's for all. Both the constructor
/// and `measure` are collective.
class ClockSync {
 public:
  ClockSync(MPI_Comm comm, const std::string& host);

  [[nodiscard]] int leader() const { return leader_; }
  /// Only a leader other than rank 0 gets an offset.
  [[nodiscard]] std::optional<MeasuredOffset> measure() const;

 private:
  void answer(int leader) const;
  [[nodiscard]] MeasuredOffset ask() const;

  MPI_Comm comm_;
  int rank_ = 0;
  int leader_ = 0;
  std::vector<int> other_leaders_;
};

}  // namespace otfmill::record
