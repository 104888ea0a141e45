#pragma once

#include "analysis/profile/counter_sums.hpp"
#include "analysis/profile/layout.hpp"
#include "analysis/profile/sums.hpp"

namespace otfmill::analysis {

/// Sums the frames of one location, a bin at a time, in a table that is small enough for the cache. Not thread-safe.
class ThreadSums {
 public:
  ThreadSums(const ProfileLayout& layout, const KeptNames& names)
      : rows{2 * layout.counters.size()}, layout_(layout), names_(names), counts_(layout.counters.size()) {}

  /// Whether the piece may be added before the rows have been taken.
  [[nodiscard]] bool can_add(const scan::Piece& piece) const;
  void add(const scan::Piece& piece, const scan::CounterSteps& steps);

  /// Completes `keys` and `rows`. Whoever takes those calls `clear` next.
  void close_bin();
  void clear();

  /// It keeps its nodes from one location to the next.
  CallTree nodes;
  /// For each row, its bin and its node.
  std::vector<base::KeyIndex::Key> keys;
  SumList rows;

 private:
  /// The sums of one node in the open bin.
  struct alignas(32) Cell {
    std::int64_t covered_until = INT64_MIN;
    std::int64_t inclusive = 0;
    std::uint64_t self = 0;  ///< It may wrap round until the callees have been taken off.
    std::uint32_t calls = 0;
    std::uint32_t samples = 0;
  };

  void find_cells(const scan::Piece& piece);
  void find_open_frames(std::span<const scan::Frame> frames, std::uint32_t first, std::int64_t time);
  template <class Indices, class IsCall>
  void add_times(const scan::Owners& owners, const Indices& indices, trace::Window time, IsCall is_call);

  const ProfileLayout& layout_;
  const KeptNames& names_;

  const trace::Location* location_ = nullptr;
  std::int64_t now_ = INT64_MIN;
  std::uint32_t pieces_ = 0;
  std::uint32_t bin_ = 0;

  /// Node `n` has cell `n + 1`. Cell 0 takes the time that gets no row.
  std::vector<Cell> cells_;
  format::Buffer<std::uint32_t> used_cells_;
  std::vector<std::uint32_t> cell_by_region_;
  format::Buffer<std::uint32_t> cell_by_frame_;
  /// Those that began before the bin and reach into it, outermost first.
  std::vector<std::uint32_t> open_frames_;
  CounterSums counts_;
};

}  // namespace otfmill::analysis
