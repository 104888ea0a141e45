#pragma once

#include "analysis/profile_sums.hpp"
#include "tables/batch.hpp"

namespace otfmill::analysis {

/// Finishes the sums, and makes their rows.
tables::Batch profile_table(const trace::Archive& archive, const trace::Filter& filter, ProfileSums& sums);

}  // namespace otfmill::analysis
