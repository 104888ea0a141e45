#pragma once

// Finds what a trace really holds, since an archive's declared counts and length are often wrong.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "scan/scanner.hpp"

namespace otfmill::view {

/// The samples of one member of one metric on one location.
struct Series {
  std::uint64_t key = 0;
  std::uint32_t member = 0;  ///< In `MetricMembers`.
  bool rises = false;
  bool falls = false;
  double last_value = 0;

  static std::uint64_t key_of(const scan::Sample& sample) { return std::uint64_t{sample.member} << 32 | sample.metric; }
};

struct LocationSurvey {
  std::uint64_t calls = 0;
  /// The calls, and the frames that were only sampled.
  std::uint64_t slices = 0;
  std::optional<trace::Window> span;  ///< Of all its events.
  std::vector<Series> series;         ///< By key.

  static auto fields(auto& it) { return std::tie(it.calls, it.slices, it.span, it.series); }

  /// Where the sample's series is, or would have to go.
  [[nodiscard]] std::size_t place_of(const scan::Sample& sample) const {
    const auto before = [](const Series& one, std::uint64_t key) { return one.key < key; };
    return std::lower_bound(series.begin(), series.end(), Series::key_of(sample), before) - series.begin();
  }
};

/// Of what the filter keeps.
class Survey final : public scan::PerLocation<LocationSurvey> {
 public:
  explicit Survey(const scan::Scanner& scanner);

  void in_order(const scan::Piece& piece) override;
  void process(const scan::Piece& piece) override;
  void finish() override;

  std::uint64_t calls = 0;
  std::uint64_t slices = 0;
  /// From the first event to the last, and the part of the window that lies in that.
  trace::Window events{0, 0};
  trace::Window span{0, 0};

 private:
  const trace::Filter& filter_;
};

}  // namespace otfmill::view
