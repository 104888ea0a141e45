#pragma once

// The beginnings and ends of the frames that a view shows, in their order.

#include <cstdint>
#include <vector>

#include "scan/piece.hpp"
#include "view/arrows.hpp"

namespace otfmill::view {

struct SliceMark {
  std::int64_t time = 0;
  std::uint32_t region = 0;
  bool begins = false;
  /// Of its Enter or Leave.
  std::vector<AttributeValue> attributes{};
};

/// Whether a frame is shown is known only at its end, or at that of a shown frame inside it. Its beginning is held back
/// until then, which may be in a later piece. One marker serves one location, and takes its pieces in order.
class SliceMarker {
 public:
  /// The piece has its owners' switches, and its attributes.
  void mark(const scan::Piece& piece, const CallFilter& shown, std::vector<SliceMark>& marks);

 private:
  std::vector<SliceMark> stack_;
  /// This many frames at the bottom of the stack are no longer held back.
  std::size_t released_ = 0;
};

}  // namespace otfmill::view
