// A profile while it is being added up. Sums of pieces, of threads and of MPI ranks merge in any order, which only
// the last digits of real-valued counters depend on.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/call_tree.hpp"
#include "base/key_index.hpp"
#include "base/wide_sum.hpp"
#include "scan/consumer.hpp"
#include "scan/counters.hpp"

namespace otfmill::analysis {

using base::Int128;
using scan::Increase;

struct CallSums {
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
  Int128 inclusive = 0;
  Int128 self = 0;
};

/// The self time of the processes that made a call, but for those that damage has cut short.
struct Spread {
  Int128 least = 0;
  Int128 most = 0;
  Int128 sum = 0;
  std::uint64_t processes = 0;
};

/// The sums of some rows.
struct SumList {
  /// Empty if no counter has been added to this row or a later one.
  [[nodiscard]] std::span<const Increase> counts_of(std::size_t row) const {
    return row * width < counts.size() ? std::span(counts).subspan(row * width, width) : std::span<const Increase>();
  }
  void add_counts(std::size_t row, std::span<const Increase> more);
  [[nodiscard]] std::size_t size() const { return sums.size(); }

  std::size_t width = 0;
  std::vector<CallSums> sums{};
  /// For each row, each counter's inclusive and self sum. Traces often define counters that they do not record.
  std::vector<Increase> counts{};
};

/// A row for each pair of a bin and a node.
struct SumRows : SumList {
  /// Returns the key's row, which it adds if need be.
  std::uint32_t row_of(base::KeyIndex::Key key) {
    const std::uint32_t row = keys.number_of(key);
    if (row == sums.size()) sums.emplace_back();
    return row;
  }
  /// Adds a row of `other` to that of `key`, and returns the latter.
  std::uint32_t add(base::KeyIndex::Key key, const SumList& other, std::size_t other_row);
  static auto fields(auto& it) { return std::tie(it.width, it.keys, it.sums, it.counts); }

  base::KeyIndex keys{};
};

struct ProfileSums {
  /// Adds rows whose keys differ from each other. With `closes`, the group will get no more.
  void add(std::uint32_t group, std::span<const base::KeyIndex::Key> keys, const SumList& rows, bool closes);
  void merge(const ProfileSums& other, const scan::Renumbering& theirs);
  /// Moves a process that will get no more into the totals.
  void close(std::uint32_t group);
  /// The same, but it does not count in the spreads. Only for when all others are closed.
  void close_damaged(std::uint32_t group);
  /// A call at the edge of a bin may have callers without any time in it, but a tree needs their rows.
  void add_missing_callers();

  static auto fields(auto& it) {
    return std::tie(it.nodes, it.groups, it.totals, it.spreads, it.closed_groups, it.sampled, it.failed_readings,
                    it.falls);
  }

  /// Only by path do nodes have parents.
  CallTree nodes{};
  /// A group is here, or closed, if one of its threads has events.
  std::map<std::uint32_t, SumRows> groups{};
  SumRows totals{};
  std::vector<Spread> spreads{};  ///< For each row of `totals`.
  std::uint64_t closed_groups = 0;
  /// By counter: 1 if it was recorded, and not only defined.
  std::vector<std::uint8_t> sampled{};
  std::uint64_t failed_readings = 0;
  std::uint64_t falls = 0;  ///< Of counters.

 private:
  SumRows& rows_of(std::uint32_t group);
  void add_to_totals(std::span<const base::KeyIndex::Key> keys, const SumList& process);
  void widen_spread(std::size_t row, const Spread& more);
};

}  // namespace otfmill::analysis
