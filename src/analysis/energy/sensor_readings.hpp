#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "base/key_index.hpp"
#include "scan/scanner.hpp"

namespace otfmill::analysis {

double reading_of(Value value);

/// What one location recorded of one member of one metric.
struct Series {
  const trace::Location* recorder = nullptr;
  MetricId metric;
  std::uint32_t member = 0;  ///< In `MetricMembers`.
  std::vector<Reading> readings{};
  std::uint64_t changes = 0;  ///< The readings that differ from the one before, or from 0.

  static auto fields(auto& it) { return std::tie(it.metric, it.member, it.readings, it.changes); }
};

struct RecordedSeries {
  base::KeyIndex keys;  ///< A metric and a member.
  std::vector<Series> series;

  static auto fields(auto& it) { return std::tie(it.series); }
};

/// Reads all samples of the members that `wanted` keeps, whatever the window. A selected thread shares sensors with all
/// of its host, and any location may record them.
class SeriesReader final : public scan::PerLocation<RecordedSeries> {
 public:
  SeriesReader(const scan::Scanner& scanner, trace::Choice wanted);

  void in_order(const scan::Piece& piece) override;
  /// In the order of the locations.
  std::vector<Series> take();

 private:
  const trace::Locations& locations_;
  trace::Choice wanted_;
};

}  // namespace otfmill::analysis
