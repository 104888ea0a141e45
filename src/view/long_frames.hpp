#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "scan/piece.hpp"

namespace otfmill::view {

/// The true times of one location's frames that may reach beyond their pieces. With them, any piece can be shown alone.
class LongFrames {
 public:
  /// Takes all the location's pieces, in order.
  void add(const scan::Piece& piece);
  /// From its beginning to its end, in whichever pieces those are.
  [[nodiscard]] trace::Window time_of(const scan::Piece& piece, std::uint32_t frame) const;

 private:
  std::vector<trace::Window> times_;
  /// By chunk and frame: the place in `times_`.
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::size_t> places_;
  /// Those of the latest frame and its callers, outermost first. The next piece inherits some of them.
  std::vector<std::size_t> stack_;
};

}  // namespace otfmill::view
