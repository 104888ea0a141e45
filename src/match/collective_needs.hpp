#pragma once

#include <span>

#include "match/records.hpp"

namespace otfmill::match {

/// Whether it is of a kind in which each rank waits for all others, given that they have something to exchange.
bool needs_all(const Operation& part);

/// Whether a part returns before another has entered, in a collective in which each needs all.
bool ends_too_early(const trace::Archive& archive, std::span<const Operation> parts);

/// Finds whom each part of a collective had to wait for: the latest peer that it needed, and that entered before it
/// returned. Not thread-safe: use one per thread.
class CollectiveNeeds {
 public:
  explicit CollectiveNeeds(const trace::Archive& archive) : archive_(archive) {}

  /// Takes one collective. Returns its pattern, or nothing if it has only one part.
  std::optional<WaitPattern> take(std::span<const Operation> parts);

  /// The parts that this one needs, by the time of their entry. It may be among them. Valid until the next call.
  std::span<const Operation* const> needed_by(const Operation& part);

 private:
  [[nodiscard]] std::size_t group_of(const Operation& part) const;

  const trace::Archive& archive_;
  WaitPattern pattern_{};
  bool is_inter_ = false;
  bool has_sizes_ = false;
  /// The parts that have something to give, in each group of an inter-communicator.
  std::array<std::vector<const Operation*>, 2> givers_;
  std::vector<const Operation*> neighbours_;
};

}  // namespace otfmill::match
