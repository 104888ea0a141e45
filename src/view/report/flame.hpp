#pragma once

#include "analysis/profile/consumer.hpp"
#include "view/report/excerpts.hpp"

namespace otfmill::view {

/// `node`, `parent`, `name`, `paradigm`, `calls`, `inclusive_ns` and `self_ns` of the widest nodes, callers first. Node
/// 0 is the root, and has no row.
Excerpt widest_paths(const scan::Scanner& scanner, const analysis::ProfileSums& tree, std::size_t most_nodes);

}  // namespace otfmill::view
