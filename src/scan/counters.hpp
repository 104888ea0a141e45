#pragma once

// Accumulating counters that are read at Enters and Leaves, such as PAPI's.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/wide_sum.hpp"
#include "scan/piece.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::scan {

/// A counter's increase. Whole numbers are kept apart from real ones, so that their sums are exact.
struct Increase {
  base::Int128 whole = 0;
  double real = 0;

  void operator+=(const Increase& other) {
    whole += other.whole;
    real += other.real;
  }
  Increase operator-(const Increase& other) const { return {whole - other.whole, real - other.real}; }
};

/// Metric members of one name are one counter.
struct Counter {
  std::string name;
  std::uint32_t name_code = 0;  ///< In the names of `MetricMembers`.
  bool integer = true;
};

struct CounterStep {
  std::uint32_t event;  ///< The index in the piece.
  std::int64_t whole;
  double real;

  [[nodiscard]] Increase increase() const { return {whole, real}; }
};

/// The steps of each counter in one piece.
struct CounterSteps {
  std::vector<Buffer<CounterStep>> by_counter;
  /// Those that are not finite. The next reading makes up for them.
  std::uint64_t failed_readings = 0;
  std::uint64_t falls = 0;
};

class Counters {
 public:
  Counters() = default;
  Counters(const trace::Archive& archive, const trace::Choice& kept);

  [[nodiscard]] std::size_t size() const { return counters_.size(); }
  [[nodiscard]] bool empty() const { return counters_.empty(); }
  const Counter& operator[](std::size_t index) const { return counters_[index]; }

  /// Takes a location's pieces in order. `readings` carries its latest ones from piece to piece.
  void find_steps(const Piece& piece, std::vector<Value>& readings, CounterSteps& steps) const;

 private:
  struct Member {
    std::optional<std::uint32_t> counter;
    bool per_interval = false;  ///< A sample is the increase since the one before.
  };

  std::vector<Counter> counters_;
  std::vector<Member> members_;  ///< By the index of a defined metric member.
};

}  // namespace otfmill::scan
