// What `comm` adds up. Each adds its consumers to a scanner, and the leader has the sums after the pass.
#pragma once

#include "analysis/analysis.hpp"
#include "analysis/comm/volumes.hpp"

namespace otfmill::analysis {

struct Traffic {
  Volumes volumes;
  base::Notes notes;
};

/// The step gives nothing if it needs another pass.
std::function<std::optional<Traffic>()> count_mpi_messages(scan::Scanner& scanner);

Step count_collectives(scan::Scanner& scanner);

struct ActiveTraffic : Traffic {
  std::optional<table::Batch> by_handler;
};

const ActiveTraffic& count_active_messages(scan::Scanner& scanner);

}  // namespace otfmill::analysis
