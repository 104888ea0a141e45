#pragma once

// The rows of the `fastotf2` layout. The scan's unit must be ticks: seconds are ticks over the clock's rate, as
// FastOTF2 computes them, so that the digits are the same.

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "scan/piece.hpp"
#include "scan/scanner.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

/// What the threads of one conversion share.
struct FastOtf2Tables {
  /// The two formats have different columns.
  enum class Columns : std::uint8_t { csv, binary };

  FastOtf2Tables(const scan::Scanner& scanner, Columns columns, bool sorted);

  struct LocationState {
    std::unordered_map<std::uint32_t, Value> last_samples;  ///< By name.
    scan::Calls held;                                       ///< All calls so far, if they are to be sorted.
  };

  const trace::Archive& archive;
  const trace::Filter& filter;
  trace::Window window;
  Columns columns;
  bool sorted;
  table::SchemaPtr callgraph;
  table::SchemaPtr metrics;
  /// The code of "UnknownRegion", and the code of the empty name that it stands for.
  std::uint32_t unknown_region;
  std::uint32_t empty_region;
  std::vector<LocationState> locations;  ///< By index. Used in a piece's turn, and after the last.
};

/// Not thread-safe: use one per thread.
class FastOtf2Builder {
 public:
  using Take = std::function<void(const trace::Location&, const table::Batch&)>;
  FastOtf2Builder(FastOtf2Tables& shared, Take take_calls, Take take_metrics);

  /// As `scan::Worker`'s.
  void in_order(const scan::Piece& piece);
  void process(const scan::Piece& piece);

 private:
  void keep_changed_samples(const scan::Piece& piece);
  void add_calls(const trace::Location& location, const scan::Calls& calls, std::size_t begin, std::size_t end);
  void add_samples(const scan::Piece& piece, std::span<const std::uint32_t> changed);
  [[nodiscard]] std::uint32_t process_code(const trace::Location& location) const;

  FastOtf2Tables& shared_;
  const trace::Archive& archive_;
  Take take_calls_;
  Take take_metrics_;
  table::Batch callgraph_;
  table::Batch metrics_;
  scan::Calls kept_calls_;
  table::Buffer<scan::Sample> kept_samples_;
  std::span<const scan::Sample> samples_;  ///< The piece's that are selected.
  table::Buffer<std::uint32_t> changed_;   ///< Indices of those.
  table::Buffer<ValueType> types_;
};

}  // namespace otfmill::conversion
