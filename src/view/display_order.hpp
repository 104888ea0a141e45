#pragma once

// How both views order and name processes and threads.

#include <string>
#include <vector>

#include "trace/archive.hpp"

namespace otfmill::view {

/// By rank, with processes that have none last. Within a process: threads, then GPU streams, then sensors.
std::vector<const trace::Location*> in_display_order(const trace::Locations& locations);

/// Some producers put several ranks into one location group, so the group alone does not tell.
bool same_process(const trace::Location& a, const trace::Location& b);

/// Its name, or its id if it has none.
std::string process_label(const trace::Locations& locations, const trace::Location& location);
std::string thread_label(const trace::Locations& locations, const trace::Location& location);

}  // namespace otfmill::view
