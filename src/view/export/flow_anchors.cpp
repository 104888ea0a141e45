#include "view/export/flow_anchors.hpp"

#include <algorithm>
#include <tuple>

namespace otfmill::view {

FlowAnchors::FlowAnchors(const std::vector<Arrow>& arrows, std::size_t locations) : calls_(locations) {
  std::vector<std::tuple<std::uint32_t, std::int64_t, std::uint32_t, std::uint64_t, FlowEnd::Role>> on_calls;
  const auto add = [&](const ArrowEnd& end, bool on_call, FlowEnd flow) {
    if (on_call) {
      on_calls.emplace_back(end.location, end.call_start_ns, end.region, flow.id, flow.role);
    } else {
      instants_.push_back({end.location, end.time_ns, flow});
    }
  };
  std::uint64_t id = 0;
  for (const auto& [from, to, bytes, tag] : arrows) {
    const bool starts_on_call = from.region != match::no_index;
    const std::int64_t start = starts_on_call ? from.call_start_ns : from.time_ns;
    const bool finishes_on_call = to.region != match::no_index && (to.call_start_ns > start || to.time_ns <= start);
    const std::int64_t finish = finishes_on_call ? to.call_start_ns : to.time_ns;
    ++id;
    add(from, starts_on_call, {id, FlowEnd::Role::start});
    add(to, finishes_on_call, {id, finish > start ? FlowEnd::Role::finish : FlowEnd::Role::early_finish});
  }

  std::sort(on_calls.begin(), on_calls.end());
  for (const auto& [location, start, region, flow_id, role] : on_calls) {
    std::vector<CallAnchor>& calls = calls_[location];
    if (calls.empty() || calls.back().start_ns != start || calls.back().region != region) {
      calls.push_back({.start_ns = start, .region = region, .first_flow = flows_.size()});
    }
    ++calls.back().flow_count;
    flows_.push_back({flow_id, role});
  }
}

std::span<const FlowEnd> FlowAnchors::take(std::uint32_t location, std::int64_t start_ns, std::uint32_t region) {
  std::vector<CallAnchor>& calls = calls_[location];
  const auto call = std::partition_point(calls.begin(), calls.end(), [&](const CallAnchor& other) {
    return std::tie(other.start_ns, other.region) < std::tie(start_ns, region);
  });
  if (call == calls.end() || call->start_ns != start_ns || call->region != region || call->taken) return {};
  call->taken = true;
  return {flows_.data() + call->first_flow, call->flow_count};
}

}  // namespace otfmill::view
