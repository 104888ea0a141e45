#pragma once

// Finds what a trace really holds, since an archive's declared counts and length are often wrong.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/energy/curve.hpp"
#include "scan/scanner.hpp"
#include "view/long_frames.hpp"
#include "view/metric_meaning.hpp"

namespace otfmill::view {

/// The samples of one member of one metric on one location, whatever the window.
struct Series {
  std::uint64_t key = 0;
  std::uint32_t member = 0;  ///< In `MetricMembers`.
  bool rises = false;
  bool falls = false;
  bool in_window = false;
  double last_value = 0;
  /// For each chunk that has samples, the times of its first and its last.
  std::vector<trace::Window> chunks{};
  std::uint64_t last_chunk = 0;
  /// Of an energy counter, whose failed readings and wraps show only in the whole series.
  std::vector<analysis::Reading> readings{};
  std::optional<analysis::EnergyCurve> energy{};

  static std::uint64_t key_of(const scan::Sample& sample) { return std::uint64_t{sample.member} << 32 | sample.metric; }
  [[nodiscard]] MetricId metric() const { return {static_cast<std::uint32_t>(key)}; }
  [[nodiscard]] trace::Window span() const { return {chunks.front().from, chunks.back().to}; }
  /// Widens the window so that it holds the last sample before it and the first after it.
  [[nodiscard]] trace::Window around(trace::Window window) const;
};

struct LocationSurvey {
  std::uint64_t calls = 0;
  /// The calls, and the frames that were only sampled.
  std::uint64_t slices = 0;
  std::optional<trace::Window> span;  ///< Of all its events.
  std::vector<Series> series;         ///< By key.
  LongFrames long_frames;

  /// Where the sample's series is, or would have to go.
  [[nodiscard]] std::size_t place_of(const scan::Sample& sample) const {
    const auto before = [](const Series& one, std::uint64_t key) { return one.key < key; };
    return std::lower_bound(series.begin(), series.end(), Series::key_of(sample), before) - series.begin();
  }
};

/// Of what the filter keeps.
class Survey final : public scan::Consumer {
 public:
  /// Without `with_energy`, no series gets its `energy`, and memory does not grow with the samples.
  explicit Survey(const scan::Scanner& scanner, bool with_energy = true);

  void in_order(const scan::Piece& piece) override;
  void process(const scan::Piece& piece) override;
  void finish() override;

  /// By location.
  [[nodiscard]] const std::vector<LocationSurvey>& states() const { return states_; }
  /// Whether the series has samples in the window or around it, or its last value holds on into it.
  [[nodiscard]] bool is_known_in_window(const Series& series, MetricMeaning::Timing timing) const {
    const bool holds_on = timing == MetricMeaning::Timing::until_next;
    return series.in_window || filter_.window.overlaps(series.span().from, holds_on ? events.to : series.span().to);
  }

  std::uint64_t calls = 0;
  std::uint64_t slices = 0;
  /// From the first event to the last, and the part of the window that lies in that.
  trace::Window events{0, 0};
  trace::Window span{0, 0};

 private:
  void add_sample(const scan::Piece& piece, const scan::Sample& sample, LocationSurvey& location) const;

  const trace::Archive& archive_;
  const trace::Filter& filter_;
  unsigned threads_;
  /// By defined member: its type, if its readings are to be kept.
  std::vector<std::optional<analysis::SensorType>> energy_types_;
  std::vector<LocationSurvey> states_;
};

}  // namespace otfmill::view
