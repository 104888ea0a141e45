#pragma once

// The Enters and Leaves of the calls that an export keeps, in their order.

#include <cstdint>
#include <vector>

#include "scan/piece.hpp"
#include "view/arrows.hpp"

namespace otfmill::view {

struct SliceMark {
  std::int64_t time = 0;
  std::uint32_t region = 0;
  bool begins = false;
};

/// Whether a call is kept is known only at its Leave, or at that of a kept call inside it. Its Enter is held back until
/// then, which may be in a later piece. One marker serves one location, and takes its pieces in order.
class SliceMarker {
 public:
  /// The piece is of a scan with stacks.
  void mark(const scan::Piece& piece, const CallFilter& shown, std::vector<SliceMark>& marks);

 private:
  void leave(std::int64_t time, const CallFilter& shown, std::vector<SliceMark>& marks);

  std::vector<scan::OpenCall> stack_;
  /// This many calls at the bottom of the stack are no longer held back.
  std::size_t released_ = 0;
};

}  // namespace otfmill::view
