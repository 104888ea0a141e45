#pragma once

// The folder that a recording goes to. All of these throw `FileError`.

#include <cstdint>
#include <vector>

#include "record/unfinished.hpp"

namespace otfmill::record {

/// The ranks that have a folder in the unfinished recording, in order.
std::vector<std::int64_t> ranks_with_folders(const RecordingPaths& paths);

/// Refuses a folder that holds a trace, finished or not. Its cost does not grow with the trace.
void refuse_if_occupied(const RecordingPaths& paths);

/// Makes the folder of the unfinished recording. Of two jobs that try at once, one is refused.
void begin_unfinished(const RecordingPaths& paths);

/// A trace is removed in three steps, of which the ranks share the second. Other files stay.
void remove_anchor(const RecordingPaths& paths);
void remove_files_of_rank(const RecordingPaths& paths, std::int64_t rank);
void remove_rest_of_trace(const RecordingPaths& paths);

/// Removes what processes left that died before MPI had started.
void remove_stale_starts(const RecordingPaths& paths);

}  // namespace otfmill::record
