#pragma once

#include <optional>
#include <vector>

#include "record/journal.hpp"
#include "record/mpi/team.hpp"

namespace otfmill::record {

/// The ranks of one host share a clock, so the first of them compares it with rank 0's for all. Both the constructor
/// and `measure` are collective.
class ClockSync {
 public:
  ClockSync(const Team& team, const std::string& host);

  [[nodiscard]] int leader() const { return leader_; }
  /// Only a leader other than rank 0 gets an offset.
  [[nodiscard]] std::optional<MeasuredOffset> measure() const;

 private:
  void answer(int leader) const;
  [[nodiscard]] MeasuredOffset ask() const;

  const Team& team_;
  int leader_ = 0;
  std::vector<int> other_leaders_;
};

}  // namespace otfmill::record
