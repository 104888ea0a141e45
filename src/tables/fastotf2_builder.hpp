#pragma once

// The rows of the `fastotf2` layout. The scan's unit must be ticks: seconds are ticks over the clock's rate, as
// FastOTF2 computes them, so that the digits are the same.

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tables/batch.hpp"
#include "trace/piece.hpp"
#include "trace/scan_plan.hpp"

namespace otfmill::tables {

/// What the threads of one conversion share.
struct FastOtf2Tables {
  /// The two formats have different columns.
  enum class Columns : std::uint8_t { csv, binary };

  FastOtf2Tables(const trace::ScanPlan& plan, Columns columns, bool sorted);

  struct LocationState {
    std::unordered_map<std::uint32_t, Value> last_samples;  ///< By name.
    trace::Calls held;                                      ///< All calls so far, if they are to be sorted.
  };

  const trace::ScanPlan& plan;
  trace::Window window;
  Columns columns;
  bool sorted;
  SchemaPtr callgraph;
  SchemaPtr metrics;
  /// The code of "UnknownRegion", and the code of the empty name that it stands for.
  std::uint32_t unknown_region;
  std::uint32_t empty_region;
  std::vector<LocationState> locations;  ///< By index. Used in a piece's turn, and after the last.
};

/// One serves one thread.
class FastOtf2Builder {
 public:
  using Take = std::function<void(const trace::Location&, const Batch&)>;
  FastOtf2Builder(FastOtf2Tables& shared, Take take_calls, Take take_metrics);

  /// As `ScanWorker`'s.
  void in_order(const trace::Piece& piece);
  void process(const trace::Piece& piece);

 private:
  void keep_changed_samples(const trace::Piece& piece);
  void add_calls(const trace::Location& location, const trace::Calls& calls, std::size_t begin, std::size_t end);
  void add_samples(const trace::Piece& piece, std::span<const trace::Sample> samples);
  [[nodiscard]] std::uint32_t process_code(const trace::Location& location) const;

  FastOtf2Tables& shared_;
  const trace::Archive& archive_;
  Take take_calls_;
  Take take_metrics_;
  Batch callgraph_;
  Batch metrics_;
  trace::Calls kept_calls_;
  Buffer<trace::Sample> kept_samples_;
  Buffer<trace::Sample> changed_samples_;
};

}  // namespace otfmill::tables
