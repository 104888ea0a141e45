#pragma once

// Where the flows of an export start and finish.
//
// A flow hangs on the start of a call where it can. Perfetto always draws it from the earlier start to the later, so a
// receive that began before its send gets an instant at the time of arrival. So does an end that is in no call.

#include <cstdint>
#include <vector>

#include "view/arrows.hpp"
#include "view/export/encoder.hpp"

namespace otfmill::view {

struct FlowInstant {
  std::uint32_t location = 0;
  std::int64_t time_ns = 0;
  FlowEnd flow;
};

class FlowAnchors {
 public:
  FlowAnchors(const std::vector<Arrow>& arrows, std::size_t locations);

  /// The flows of the call that starts then. Each is given once, since a coarse clock can start several such calls at
  /// the same time. Threads may ask for different locations at once.
  std::span<const FlowEnd> take(std::uint32_t location, std::int64_t start_ns, std::uint32_t region);

  [[nodiscard]] const std::vector<FlowInstant>& instants() const { return instants_; }

 private:
  struct CallAnchor {
    std::int64_t start_ns = 0;
    std::uint32_t region = 0;
    bool taken = false;
    std::size_t first_flow = 0;  ///< In `flows_`.
    std::size_t flow_count = 0;
  };

  /// By location, and then by start and region.
  std::vector<std::vector<CallAnchor>> calls_;
  std::vector<FlowEnd> flows_;
  std::vector<FlowInstant> instants_;
};

}  // namespace otfmill::view
