#pragma once

// Who sends how much to whom. A message counts if the filter keeps one of its ends and it was sent inside the window.

#include "analysis/result.hpp"
#include "otfmill/communication.hpp"
#include "tables/active_messages.hpp"
#include "tables/batch.hpp"
#include "tables/mpi_traffic.hpp"

namespace otfmill::analysis {

/// `sender`, `receiver` (world ranks; null if unknown), `messages`, `bytes`. Most bytes first.
tables::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                             const tables::MpiTraffic& traffic);
tables::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                             const tables::ActiveTraffic& traffic);

/// `min_bytes`, `max_bytes` (null for garbage lengths), `messages`, `bytes`: a row for each power of two in use.
tables::Batch message_sizes(const trace::Filter& filter, const tables::MpiTraffic& traffic);
tables::Batch message_sizes(const trace::Filter& filter, const tables::ActiveTraffic& traffic);

/// `operation`, `operations`, `calls`, `bytes_sent`, `bytes_received`, `time_ns`. Most time first.
tables::Batch collectives_by_operation(const trace::Filter& filter, const tables::MpiTraffic& traffic);

/// `handler`, `messages`, `handled`, `bytes`, `run_ns`, and `min_`, `median_`, `mean_`, `p99_` and `max_latency_ns`.
/// Most messages first.
tables::Batch latency_by_handler(const trace::Archive& archive, const trace::Filter& filter,
                                 const tables::ActiveTraffic& traffic);

/// Reads the trace, and gives the one of these tables that the options name.
Result comm(const trace::Archive& archive, const CommOptions& options, const ReadOptions& read);

struct CommOverview {
  Result by_pair;
  /// By size, and then by operation or by handler.
  std::vector<tables::Batch> others;
};

/// All the tables of one level, from one reading.
CommOverview comm_overview(const trace::Archive& archive, CommLevel level, const ReadOptions& read);

}  // namespace otfmill::analysis
