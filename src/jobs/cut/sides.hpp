#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "scan/piece.hpp"

namespace otfmill::jobs {

/// Where an event lies, as seen from a cut.
enum class Side : std::uint8_t { before, inside, after, not_selected };

/// Follows one location through a window. Where time runs backwards, each edge is crossed only once.
class WindowSides {
 public:
  explicit WindowSides(trace::Window window) : window_(window) {}

  /// Takes the location's pieces in order.
  void follow(const scan::Piece& piece) {
    const auto first_from = [&](std::size_t start, auto holds) {
      return static_cast<std::size_t>(std::find_if(piece.times.begin() + start, piece.times.end(), holds) -
                                      piece.times.begin());
    };
    begin_ = has_begun_ ? 0 : first_from(0, [&](std::int64_t time) { return time >= window_.from; });
    end_ = has_ended_ ? 0 : first_from(begin_, [&](std::int64_t time) { return time > window_.to; });
    has_begun_ |= begin_ < piece.size();
    has_ended_ |= end_ < piece.size();
  }

  /// Of an event of the latest piece.
  [[nodiscard]] Side of(std::size_t event) const {
    if (event < begin_) return Side::before;
    return event < end_ ? Side::inside : Side::after;
  }

 private:
  trace::Window window_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace otfmill::jobs
