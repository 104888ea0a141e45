#pragma once

#include "analysis/profile/sums.hpp"
#include "table/batch.hpp"

namespace otfmill::analysis {

/// Finishes the sums, and makes their rows.
table::Batch profile_table(const trace::Archive& archive, const trace::Filter& filter, ProfileSums& sums);

}  // namespace otfmill::analysis
