#pragma once

#include <cstdint>
#include <vector>

#include "distributed/team.hpp"
#include "jobs/convert.hpp"

namespace otfmill::distributed {

struct ShareSize {
  std::uint64_t locations = 0;  ///< Whole or in part.
  std::uint64_t bytes = 0;
};

struct TeamReport {
  jobs::ConvertReport conversion;
  std::vector<ShareSize> shares;  ///< By rank.
};

/// `jobs::convert`, with each rank reading its share and writing its own files. The leader puts them in place
/// once all have succeeded, and only its report is filled in.
TeamReport convert(Team& team, const trace::Archive& archive, const jobs::ConvertSettings& settings);

}  // namespace otfmill::distributed
