#pragma once

// The copies from, to and within devices, in lanes in which they do not overlap, as a viewer's tracks demand.

#include <vector>

#include "match/transfers.hpp"
#include "scan/scanner.hpp"
#include "view/arrows.hpp"

namespace otfmill::view {

class Copies final : public scan::Consumer {
 public:
  struct Copy {
    trace::Window time;
    std::optional<std::int64_t> bytes;
    match::Direction direction;
  };
  using Lane = std::vector<Copy>;

  /// Keeps those that `shown` would if they were calls.
  Copies(const scan::Scanner& scanner, const CallFilter& shown);

  void in_order(const scan::Piece& piece) override;
  void finish() override;

  /// By the location that began them.
  std::vector<std::vector<Lane>> lanes;

 private:
  const trace::Archive& archive_;
  CallFilter shown_;
  // By location.
  std::vector<match::TransferJoiner> joiners_;
  std::vector<std::vector<Copy>> found_;
};

}  // namespace otfmill::view
