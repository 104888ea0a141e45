#pragma once

// The first step of matching: each location's MPI records, and the calls that they stand in.

#include <cstdint>
#include <optional>
#include <vector>

#include "tables/mpi_traffic.hpp"

namespace otfmill::tables {

/// Any of the MPI records. What its kind lacks is left as it is here.
struct MpiRecord {
  std::uint64_t event = 0;
  std::int64_t time_ns = 0;
  std::uint64_t request = 0;
  std::uint64_t bytes = 0;  ///< A message's length, or what a collective sent.
  std::uint64_t bytes_received = 0;
  std::uint32_t location = 0;
  std::uint32_t peer = no_index;
  CommId communicator;
  std::uint32_t tag = 0;
  std::uint32_t call = no_index;
  EventKind kind{};
  CollectiveOp operation{};
};

/// What one location holds. Calls are given by their index in its own `calls`.
struct MpiRecords {
  std::vector<MpiRecord> records;
  std::vector<MpiCall> calls;
  std::vector<std::uint32_t> initializations;
  std::vector<std::uint32_t> finalizations;
  std::optional<trace::Window> span;
};

/// Fills `by_location`.
trace::ScanReport scan_mpi_records(const trace::Archive& archive, const ReadOptions& options,
                                   std::vector<MpiRecords>& by_location);

}  // namespace otfmill::tables
