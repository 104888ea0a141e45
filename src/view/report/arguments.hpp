#pragma once

// Selections as command-line arguments, from which the page makes the command that reports on a zoomed window.

#include <span>
#include <string>
#include <vector>

#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::view {

using Arguments = std::vector<std::string>;

/// Those that choose ranks, processes and locations.
Arguments place_arguments(const Selection& selection);
/// Those that choose these locations, or else their ranks. They are in the order of display.
Arguments place_arguments(std::span<const trace::Location* const> locations);
/// Those that choose regions and metrics.
Arguments name_arguments(const Selection& selection);

}  // namespace otfmill::view
