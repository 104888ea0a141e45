// The second pass of the search for causes: what each location did between the moments at which it waited, or was
// waited for.
#pragma once

#include "analysis/waits/choice.hpp"

namespace otfmill::analysis {

/// The time that a location spent on one thing, between two such moments.
struct Stretch {
  /// In place of a region's key.
  enum : std::uint64_t { outside = UINT64_MAX - 2, late_start, waiting };

  std::int64_t end = 0;
  std::uint64_t what = 0;
  std::int64_t time = 0;

  [[nodiscard]] scan::SortKey order() const {
    return {end, what == waiting ? INT64_MAX : static_cast<std::int64_t>(what), time};
  }
};

class Historian final : public scan::Consumer {
 public:
  Historian(const scan::Scanner& scanner, const match::Waits& waits);

  void prepare() override { marks_.send_to_readers(scanner_.crew()); }
  void process(const scan::Piece& piece) override;
  void finish() override { stretches.gather(scanner_.crew()); }

  /// By location, on the leader. A wait is a stretch, but so is what the location was in meanwhile.
  scan::Spools<Stretch> stretches;

 private:
  struct Mark {
    std::int64_t time;

    [[nodiscard]] scan::SortKey order() const { return {time, 0, 0}; }
  };

  const scan::Scanner& scanner_;
  scan::Spools<Mark> marks_;
};

}  // namespace otfmill::analysis
