// A profile while it is being added up. Sums of pieces, of threads and of MPI ranks merge in any order.
#pragma once

#include <map>
#include <span>
#include <vector>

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

/// A row for each pair of a bin and a node.
struct SumRows {
  /// Returns the key's row, which it adds if need be.
  std::uint32_t row_of(base::KeyIndex::Key key) {
    const std::uint32_t row = keys.number_of(key);
    if (row == sums.size()) {
      sums.emplace_back();
      counts.resize(counts.size() + width);
    }
    return row;
  }
  /// Adds a row of `other` to that of `key`, and returns the latter.
  std::uint32_t add(base::KeyIndex::Key key, const SumRows& other, std::size_t other_row);
  void clear();
  [[nodiscard]] std::size_t size() const { return sums.size(); }
  [[nodiscard]] std::span<const Increase> counts_of(std::size_t row) const {
    return std::span(counts).subspan(row * width, width);
  }
  static auto fields(auto& it) { return std::tie(it.width, it.keys, it.sums, it.counts); }

  std::size_t width = 0;
  base::KeyIndex keys{};
  std::vector<CallSums> sums{};
  /// For each row, each counter's inclusive and self sum.
  std::vector<Increase> counts{};
};

/// In place of a node's parent.
constexpr std::uint32_t no_node = UINT32_MAX;

struct ProfileSums {
  /// `rows` are of `their_nodes`, in which parents come before their children.
  void add(std::uint32_t group, const base::KeyIndex& their_nodes, const SumRows& rows);
  void merge(const ProfileSums& other, const scan::Renumbering& theirs);
  /// Moves a process that will get no more into the totals.
  void close(std::uint32_t group);
  /// The same, but it does not count in the spreads. Only for when all others are closed.
  void close_damaged(std::uint32_t group);

  static auto fields(auto& it) {
    return std::tie(it.nodes, it.groups, it.totals, it.spreads, it.closed_groups, it.sampled, it.failed_readings,
                    it.falls);
  }

  /// Pairs of a parent and a name. Only by path do nodes have parents.
  base::KeyIndex nodes{};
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
  std::vector<std::uint32_t> adopt(const base::KeyIndex& their_nodes, const scan::Renumbering& theirs);
  void add_group(std::uint32_t group, const std::vector<std::uint32_t>& our_nodes, const SumRows& rows);
  void widen_spread(std::size_t row, const Spread& more);
};

}  // namespace otfmill::analysis
