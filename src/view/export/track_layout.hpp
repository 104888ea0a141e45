#pragma once

// The tracks and names of an export, and which of them each event belongs to.

#include <cstdint>
#include <vector>

#include "view/export/copies.hpp"
#include "view/export/encoder.hpp"
#include "view/export/flow_anchors.hpp"
#include "view/metric_meaning.hpp"
#include "view/survey.hpp"

namespace otfmill::view {

struct LocationTracks {
  struct Counter {
    TrackId track = 0;  ///< 0 if the series tells nothing of the window.
    double scale = 1;
    MetricMeaning::Timing timing{};
  };

  TrackId thread = 0;
  std::vector<TrackId> copy_lanes;
  /// In the order of the survey's series; empty if counters are left out.
  std::vector<Counter> counters;
};

struct TrackLayout {
  TrackLayout(const trace::Archive& archive, const trace::Filter& filter, const Survey& found,
              const FlowAnchors& anchors, const Copies* copies, bool with_counters);

  /// Its first names are those of the regions, by index.
  Outline outline;
  std::uint32_t sent_name = 0;
  std::uint32_t received_name = 0;
  /// Those of the directions of copies follow, in their order.
  std::uint32_t first_copy_name = 0;
  std::vector<LocationTracks> locations;  ///< By index.
};

}  // namespace otfmill::view
