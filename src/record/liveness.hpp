#pragma once

// Whether the job of an unfinished recording still runs. No one sign of that works everywhere, so there are three:
// each rank locks its journal, the journal names its process, and one rank of each host rewrites a heartbeat file.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "record/journal.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

constexpr std::chrono::seconds heartbeat_period{3};

ProcessIdentity own_identity();
/// The lock lasts until the process closes the file or dies.
void lock_journal(int descriptor);
bool is_locked(const std::string& journal);
void write_heartbeat(const ProcessPaths& process);

/// Looks at one rank, and not at heartbeats, so that every rank of a new job can afford it. Throws `FileError`.
void refuse_if_rank_runs(const RecordingPaths& paths, std::int64_t rank);
/// If a heartbeat of another host is recent, it waits for the next. Throws `FileError`.
void refuse_if_running(const RecordingPaths& paths, const std::vector<std::int64_t>& ranks);

}  // namespace otfmill::record
