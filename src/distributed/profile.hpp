#pragma once

#include <optional>

#include "analysis/profile/profile.hpp"
#include "distributed/team.hpp"

namespace otfmill::distributed {

/// `analysis::profile`, with each rank summing whole locations of its own. Only the leader gets the result.
std::optional<analysis::Result> profile(Team& team, const trace::Archive& archive, const ProfileOptions& options,
                                        const ReadOptions& read);

}  // namespace otfmill::distributed
