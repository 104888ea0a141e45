// Who sends how much to whom. A message counts if the filter keeps one of its ends and it was sent inside the window.
#pragma once

#include "analysis/declaration.hpp"
#include "otfmill/communication.hpp"

namespace otfmill::analysis {

/// With `overview`, the result has the level's other tables too.
Start start_comm(const CommOptions& options, bool overview = false);

}  // namespace otfmill::analysis
