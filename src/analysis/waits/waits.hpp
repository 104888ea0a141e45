// Who waits for whom, and why.
#pragma once

#include "analysis/declaration.hpp"
#include "analysis/waits/choice.hpp"

namespace otfmill::analysis {

enum class WaitsBy : std::uint8_t { pair, rank, pattern, peer, path, cause };

struct WaitsSettings {
  WaitsBy by = WaitsBy::pair;
  WaitLevel level = WaitLevel::mpi;
  bool with_sum = false;  ///< As a note.
};

Start start_waits(const WaitsSettings& settings = {});

}  // namespace otfmill::analysis
