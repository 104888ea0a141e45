#pragma once

// All that a run of events does to the call stack. Those of two runs join into those of both.

#include <cstdint>
#include <vector>

#include "distributed/parcel.hpp"
#include "scan/piece.hpp"
#include "trace/regions.hpp"

namespace otfmill::distributed {

struct LooseEnds {
  /// The Leaves whose Enters are earlier, and the time of the last.
  std::uint64_t leaves = 0;
  std::int64_t last_leave = 0;
  /// The summed durations of the outermost calls that began and ended since then.
  std::int64_t finished = 0;
  /// The Enters whose Leaves are later, outermost first, with the regions' ids.
  std::vector<scan::OpenCall> enters;

  void append(const LooseEnds& later);
};

template <>
struct Fields<LooseEnds> {
  static auto of(auto& it) { return std::tie(it.leaves, it.last_leave, it.finished, it.enters); }
};

LooseEnds loose_ends_of(const scan::Piece& piece, const trace::Regions& regions);

}  // namespace otfmill::distributed
