// Where the time went. docs/profile.md has the columns.
#pragma once

#include "analysis/declaration.hpp"
#include "analysis/profile/layout.hpp"

namespace otfmill::analysis {

Start start_profile(const ProfileSettings& settings);

/// Whether people see the time outside any call without asking for it: not if they chose regions by name.
inline bool shows_outside_unasked(const trace::Filter& filter) { return filter.regions.placeholders; }

/// A row for the first, second, ... call of the regions that the name or glob matches.
Start start_iterations(const std::string& region);

/// Sets two profiles without bins side by side.
table::Batch compare_profiles(const table::Batch& ours, const table::Batch& theirs, ProfileBy by);

}  // namespace otfmill::analysis
