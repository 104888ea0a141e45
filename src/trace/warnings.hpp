#pragma once

#include "base/note.hpp"
#include "trace/archive.hpp"

namespace otfmill::trace {

/// What every command tells its user: which ranks and threads have lost events, a line for each place of damage, and
/// a count of the anomalies.
base::Notes warnings(const Archive& archive, const Findings& findings);

/// Such as "2 lost_leave, 1 overlapping_call".
std::string anomaly_counts(const Findings& findings);

}  // namespace otfmill::trace
