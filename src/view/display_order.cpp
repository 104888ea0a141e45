#include "view/display_order.hpp"

#include <algorithm>
#include <tuple>

namespace otfmill::view {

using trace::Location;

std::vector<const Location*> in_display_order(const trace::Locations& locations) {
  std::vector<const Location*> ordered;
  for (const Location& location : locations) ordered.push_back(&location);
  const auto key = [](const Location* location) {
    return std::tuple(location->rank.value_or(UINT32_MAX), location->process_group, location->type, location->id);
  };
  std::sort(ordered.begin(), ordered.end(), [&](const Location* a, const Location* b) { return key(a) < key(b); });
  return ordered;
}

bool same_process(const Location& a, const Location& b) {
  return a.rank == b.rank && a.process_group == b.process_group;
}

std::string process_label(const trace::Locations& locations, const Location& location) {
  const std::string& name = locations.process_name(location);
  return name.empty() ? "Process " + std::to_string(location.process_group.value) : name;
}

std::string thread_label(const trace::Locations& locations, const Location& location) {
  const std::string& name = locations.thread_name(location);
  return name.empty() ? "Location " + std::to_string(location.id.value) : name;
}

}  // namespace otfmill::view
