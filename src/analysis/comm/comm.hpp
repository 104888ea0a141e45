#pragma once

// Who sends how much to whom. A message counts if the filter keeps one of its ends and it was sent inside the window.

#include "analysis/result.hpp"
#include "match/active_messages.hpp"
#include "match/mpi_traffic.hpp"
#include "otfmill/communication.hpp"
#include "table/batch.hpp"

namespace otfmill::analysis {

/// `sender`, `receiver` (world ranks; null if unknown), `messages`, `bytes`. Most bytes first.
table::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                            const match::MpiTraffic& traffic);
table::Batch message_matrix(const trace::Archive& archive, const trace::Filter& filter,
                            const match::ActiveTraffic& traffic);

/// `min_bytes`, `max_bytes` (null for garbage lengths), `messages`, `bytes`: a row for each power of two in use.
table::Batch message_sizes(const trace::Filter& filter, const match::MpiTraffic& traffic);
table::Batch message_sizes(const trace::Filter& filter, const match::ActiveTraffic& traffic);

/// `operation`, `operations`, `calls`, `bytes_sent`, `bytes_received`, `time_ns`. Most time first.
table::Batch collectives_by_operation(const trace::Filter& filter, const match::MpiTraffic& traffic);

/// `handler`, `messages`, `handled`, `bytes`, `run_ns`, and `min_`, `median_`, `mean_`, `p99_` and `max_latency_ns`.
/// Most messages first.
table::Batch latency_by_handler(const trace::Archive& archive, const trace::Filter& filter,
                                const match::ActiveTraffic& traffic);

/// Reads the trace, and gives the one of these tables that the options name.
Result comm(const trace::Archive& archive, const CommOptions& options, const ReadOptions& read);

struct CommOverview {
  Result by_pair;
  /// By size, and then by operation or by handler.
  std::vector<table::Batch> others;
};

/// All the tables of one level, from one reading.
CommOverview comm_overview(const trace::Archive& archive, CommLevel level, const ReadOptions& read);

}  // namespace otfmill::analysis
