// Where the time went. docs/profile.md has the columns.
#pragma once

#include "analysis/declaration.hpp"
#include "analysis/profile/layout.hpp"

namespace otfmill::analysis {

Declaration declare_profile();

Start start_profile(const ProfileSettings& settings);

/// Sets two profiles without bins side by side.
table::Batch compare_profiles(const table::Batch& ours, const table::Batch& theirs, ProfileBy by);

}  // namespace otfmill::analysis
