#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "scan/counters.hpp"

namespace otfmill::analysis {

/// The counters' part of `ThreadSums`: for each cell, each counter's inclusive and self sum.
class CounterSums {
 public:
  explicit CounterSums(std::size_t counters) : taken_(2 * counters) {}

  /// Returns false if the piece has no step. Then it needs no stays.
  bool begin_piece(const scan::Piece& piece, const scan::CounterSteps& steps, std::size_t cells);
  /// For the part of a frame that lies in one bin, as indices of events. Frames come in order.
  void add_stay(std::uint32_t cell, std::uint32_t parent_cell, std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t covered = std::exchange(covered_events_[cell], std::max(covered_events_[cell], end));
    Stay& stay = *stays_.extend(1);
    std::tie(stay.cell, stay.parent_cell, stay.begin, stay.end) = std::tie(cell, parent_cell, begin, end);
    stay.uncovered = std::clamp(covered, begin, end);
  }
  /// Call it after the last stay of each bin.
  void sum_stays();

  /// Gives a cell's sums, until the next call, and forgets them. It may be empty if all are 0.
  std::span<scan::Increase> take(std::uint32_t cell);
  /// Call it when all cells have been taken.
  void clear() { narrow_magnitude_ = 0; }

 private:
  struct Stay {
    std::uint32_t cell;
    std::uint32_t parent_cell;
    std::uint32_t begin;
    std::uint32_t uncovered;  ///< Where no outer call of the same cell covers it any more.
    std::uint32_t end;
  };

  /// The sums that are kept in one type of number.
  template <class Number>
  struct Ledger {
    template <class Part>
    void run(std::size_t counter, std::span<const scan::CounterStep> steps, Part scan::CounterStep::*part,
             std::size_t events);
    void add(std::span<const Stay> stays, std::size_t width);
    Number take(std::size_t place) { return place < sums.size() ? std::exchange(sums[place], 0) : 0; }

    std::vector<std::size_t> counters;  ///< Those that it runs in this piece.
    /// For each of those counters and each event: the sum of the piece's increases before that event.
    std::vector<Number> running;
    std::vector<Number> sums;  ///< By cell and counter: the inclusive and the self sum.
  };

  /// The narrow ledger needs half the memory of the wide one, and serves until the increases could add up to 2^63.
  Ledger<std::uint64_t> narrow_;
  base::Int128 narrow_magnitude_ = 0;
  Ledger<base::Int128> wide_;
  Ledger<double> real_;
  std::vector<std::uint32_t> covered_events_;  ///< By cell.
  format::Buffer<Stay> stays_;
  std::vector<scan::Increase> taken_;
};

}  // namespace otfmill::analysis
