#pragma once

// Records as lines of text, safe for a terminal.

#include <functional>
#include <string_view>

#include "trace/archive.hpp"
#include "trace/filter.hpp"

namespace otfmill::jobs {

using TakeLine = std::function<void(std::string_view)>;

/// The global definitions and the markers, then the selected locations' own definitions.
trace::Findings print_definitions(const trace::Archive& archive, const trace::Filter& filter, const TakeLine& take);

/// The selected events, in time order.
trace::Findings print_events(const trace::Archive& archive, const trace::Filter& filter, const TakeLine& take);

}  // namespace otfmill::jobs
