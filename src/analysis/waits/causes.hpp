// Delay costs, after Böhme and others, "Identifying the root causes of wait states in large-scale parallel
// applications".
#pragma once

#include <vector>

#include "analysis/waits/history.hpp"

namespace otfmill::analysis {

/// By process and the code of a name: the nanoseconds of waiting that it caused.
using Causes = std::vector<std::pair<std::pair<std::uint32_t, std::uint32_t>, double>>;

/// Shares out the chosen waits. It follows all others too.
Causes find_causes(const scan::Scanner& scanner, const match::Waits& waits, scan::Spools<Effort> efforts,
                   WaitChoice choice);

}  // namespace otfmill::analysis
