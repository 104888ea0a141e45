#pragma once

// What `otfmill info` shows.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::jobs {

/// Of the selected part of a trace. Counts and times come from the events, as the declared ones are often wrong.
struct Summary {
  struct Metric {
    std::string name;
    std::string unit;  ///< With its scale, such as "1e-6 J".
    std::string mode;
    std::uint64_t samples = 0;
  };

  std::string path;
  std::string producer;
  std::string version;              ///< Of OTF2.
  std::optional<std::string> date;  ///< Of the clock's origin, in ISO 8601.
  std::uint64_t ticks_per_second = 0;
  std::uint64_t bytes = 0;  ///< Of the event files that were read.
  /// From the first event to the last, in nanoseconds.
  std::optional<trace::Window> span;
  std::uint64_t hosts = 0;
  std::uint64_t processes = 0;
  std::uint64_t threads = 0;
  std::uint64_t devices = 0;
  std::uint64_t streams = 0;
  std::uint64_t sensors = 0;
  std::uint64_t locations = 0;
  std::uint64_t regions = 0;
  std::uint64_t events = 0;
  /// The most frequent first.
  std::vector<std::pair<std::string, std::uint64_t>> events_by_kind;
  std::vector<Metric> metrics;
  base::Notes warnings;

  [[nodiscard]] std::int64_t duration_ns() const { return span ? span->to - span->from : 0; }
};

Summary summarise(const trace::Archive& archive, const ReadOptions& options = {});

std::string summary_text(const Summary& summary);

}  // namespace otfmill::jobs
