// How well a run uses its processes and threads, by the POP model. docs/efficiency.md has the definitions.
#pragma once

#include "analysis/declaration.hpp"

namespace otfmill::analysis {

Declaration declare_efficiency();

}  // namespace otfmill::analysis
