#pragma once

// A profile while it is being added up. Sums of pieces, of threads and of MPI ranks merge in any order.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile/layout.hpp"
#include "base/key_index.hpp"

namespace otfmill::analysis {

/// Unsigned, so that the absurd times of a corrupt trace wrap round. Times are read back as signed.
struct CallSums {
  std::uint64_t calls = 0;
  std::uint64_t inclusive = 0;
  std::uint64_t self = 0;
};

/// The least and the most self time of the processes that made a call.
struct Spread {
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
  std::uint64_t processes = 0;
};

/// A row for each pair of a bin and a node.
struct SumRows {
  explicit SumRows(std::size_t counter_count) : width(2 * counter_count) {}

  /// Returns the row.
  std::size_t add(base::KeyIndex::Key key, const CallSums& more, std::span<const double> more_counts);
  void clear();

  [[nodiscard]] std::size_t size() const { return sums.size(); }
  [[nodiscard]] std::span<const double> counts_of(std::size_t row) const {
    return std::span(counts).subspan(row * width, width);
  }

  std::size_t width;
  base::KeyIndex keys;
  std::vector<CallSums> sums;
  /// For each row, each counter's inclusive and self sum.
  std::vector<double> counts;
};

/// In place of a node's parent.
constexpr std::uint32_t no_node = UINT32_MAX;

struct ProfileSums {
  explicit ProfileSums(const ProfileLayout& layout)
      : layout(layout), totals(layout.counters.size()), sampled(layout.counters.size()) {}

  /// `rows` are of `their_nodes`, in which parents come before their children.
  void add(std::uint32_t group, const std::vector<base::KeyIndex::Key>& their_nodes, const SumRows& rows);
  void add_sampled(const std::vector<std::uint8_t>& more);
  /// Says that the group will get no more. If rows sum over processes, it joins the totals and its memory is freed.
  void finish(std::uint32_t group);
  void finish_all();

  /// Names travel as text, since each process gives codes to those of undefined regions as it meets them.
  [[nodiscard]] std::string to_bytes(const base::Dictionary& names) const;
  void add_bytes(std::string_view bytes, base::Dictionary& names);

  const ProfileLayout& layout;
  /// Pairs of a parent and a name. Only by path do nodes have parents.
  base::KeyIndex nodes;
  std::map<std::uint32_t, SumRows> groups;
  SumRows totals;
  std::vector<Spread> spreads;  ///< For each row of `totals`.
  /// By counter: 1 if it was recorded, and not only defined.
  std::vector<std::uint8_t> sampled;

 private:
  std::vector<std::uint32_t> adopt(const std::vector<base::KeyIndex::Key>& their_nodes);
  SumRows& rows_of(std::uint32_t group);
  void add_total(base::KeyIndex::Key key, const CallSums& sums, std::span<const double> counts, const Spread& spread);
};

}  // namespace otfmill::analysis
