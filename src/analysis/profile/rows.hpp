#pragma once

#include "analysis/analysis.hpp"
#include "analysis/profile/consumer.hpp"

namespace otfmill::analysis {

Result profile_result(const scan::Scanner& scanner, const Profiler& profiler);

/// By the code of a name: the paradigm of the first selected region that has it.
std::vector<std::optional<Paradigm>> paradigms_by_name(const scan::Scanner& scanner);

}  // namespace otfmill::analysis
