#pragma once

// The first step of matching: each location's MPI records, and the calls that they stand in.

#include <cstdint>
#include <vector>

#include "match/mpi_traffic.hpp"

namespace otfmill::match {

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

/// The records of one piece of a location.
struct MpiBlock {
  std::vector<MpiRecord> records;
  /// The records' `call` counts from here in `MpiTraffic::calls`.
  std::uint32_t first_call = 0;
};

using MpiRecords = std::vector<MpiBlock>;

/// Gives the records by location. In `traffic` it fills the report, the spans and all that concerns calls, and makes
/// room for the operations.
std::vector<MpiRecords> scan_mpi_records(const trace::Archive& archive, const ReadOptions& options,
                                         MpiTraffic& traffic);

}  // namespace otfmill::match
