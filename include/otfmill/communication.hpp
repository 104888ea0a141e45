#pragma once

// Who talks to whom, who waits for whom, and what that costs the run. docs/communication.md has the columns.

#include <cstdint>

#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

namespace otfmill {

class Trace;

enum class CommLevel : std::uint8_t {
  mpi,
  async,  ///< Active messages.
};

enum class CommBy : std::uint8_t {
  pair,       ///< Sender and receiver.
  size,       ///< A histogram, in powers of two.
  operation,  ///< Collectives; for `CommLevel::mpi` only.
  handler,    ///< With latencies; for `CommLevel::async` only.
};

struct CommOptions {
  CommLevel level = CommLevel::mpi;
  CommBy by = CommBy::pair;
};

enum class CriticalPathBy : std::uint8_t {
  name,     ///< The time that the path spends in each region.
  segment,  ///< Where the path runs, in time order.
};

struct CriticalPathOptions {
  CriticalPathBy by = CriticalPathBy::name;
};

/// Messages and bytes. Throws `UsageError` if `by` does not go with `level`.
Table comm(const Trace& trace, const CommOptions& options = {}, const ReadOptions& read = {});

/// The time that MPI calls spend waiting, by pattern, location, function and the peer that was waited for.
Table waits(const Trace& trace, const ReadOptions& read = {});

/// What to speed up so that the run gets shorter.
Table critical_path(const Trace& trace, const CriticalPathOptions& options = {}, const ReadOptions& read = {});

}  // namespace otfmill
