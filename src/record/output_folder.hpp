#pragma once

// The folder that a recording goes to. All of these throw `FileError`.

#include <string>
#include <vector>

#include "record/unfinished.hpp"

namespace otfmill::record {

bool exists(const std::string& path);
std::string absolute_path(const std::string& path);
void make_folders(const std::string& path);
void remove_tree(const std::string& path);

/// The folders of the ranks in an unfinished recording.
std::vector<std::string> process_folders(const RecordingPaths& paths);

/// Marks a journal as belonging to a live process, until that process closes it or dies.
void lock_journal(int descriptor);
void refuse_if_running(const RecordingPaths& paths);

/// Refuses a folder that holds a trace unless `force` is set, and one that is being recorded into in any case.
void check_replaceable(const RecordingPaths& paths, bool force);

/// Checks as above, removes the trace and nothing else, and makes an empty unfinished recording.
void begin_unfinished(const RecordingPaths& paths, bool force);

}  // namespace otfmill::record
