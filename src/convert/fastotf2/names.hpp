#pragma once

#include <string>
#include <vector>

#include "trace/archive.hpp"

namespace otfmill::conversion {

/// The name that FastOTF2 gives something whose own is empty.
inline std::string or_unknown(const std::string& name, const char* kind) {
  return name.empty() ? std::string("Unknown") + kind : name;
}

/// What FastOTF2 calls a location's process.
inline std::string group_name(const trace::Locations& locations, const trace::Location& location) {
  return or_unknown((*locations.process_names())[location.creator_name], "Group");
}

/// The files of the `fastotf2` layout, without extension, for each location by its index. They are distinct, short
/// enough for any file system, and cannot lead out of their folder or pass for an option.
struct FastOtf2Names {
  explicit FastOtf2Names(const trace::Locations& locations);

  std::vector<std::string> callgraph;
  /// The locations of one process share this.
  std::vector<std::string> metrics;
};

}  // namespace otfmill::conversion
