#pragma once

#include <functional>
#include <string>

#include "record/mpi/team.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

/// Collective: turns a recording whose files are closed into an archive. Each rank handles its own files, and rank 0
/// learns the others' journals through MPI. If a step fails, one rank calls `report` and `recover` can take over.
void finish_together(const Team& team, const RecordingPaths& paths,
                     const std::function<void(const std::string&)>& report);

}  // namespace otfmill::record
