#include "view/report/arguments.hpp"

#include <fmt/core.h>

namespace otfmill::view {
namespace {

void add_each(Arguments& arguments, const char* flag, const std::vector<std::string>& values) {
  for (const std::string& value : values) arguments.push_back(fmt::format("--{}={}", flag, value));
}

}  // namespace

Arguments place_arguments(const Selection& selection) {
  Arguments arguments;
  for (const auto [first, last] : selection.ranks) {
    const std::string range = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
    if (arguments.empty()) {
      arguments.push_back("--ranks=" + range);
    } else {
      arguments[0] += "," + range;
    }
  }
  add_each(arguments, "process", selection.processes);
  add_each(arguments, "location", selection.locations);
  return arguments;
}

Arguments place_arguments(std::span<const trace::Location* const> locations) {
  Selection selection;
  if (locations.front()->rank && locations.back()->rank) {
    selection.ranks.push_back({*locations.front()->rank, *locations.back()->rank});
  } else {
    for (const trace::Location* location : locations) selection.locations.push_back(std::to_string(location->id.value));
  }
  return place_arguments(selection);
}

Arguments name_arguments(const Selection& selection) {
  Arguments arguments;
  add_each(arguments, "metric", selection.metrics);
  add_each(arguments, "region", selection.regions);
  add_each(arguments, "exclude-region", selection.exclude_regions);
  add_each(arguments, "exclude-paradigm", selection.exclude_paradigms);
  add_each(arguments, "merge", selection.merge);
  return arguments;
}

}  // namespace otfmill::view
