// The second pass of the search for causes: what each location did between the moments at which it waited, or was
// waited for.
#pragma once

#include "analysis/waits/choice.hpp"

namespace otfmill::analysis {

/// The time that a location spent on one thing, between two such moments.
struct Effort {
  /// In place of a region's key.
  enum : std::uint64_t { outside = UINT64_MAX - 1, late_start };

  std::int64_t end = 0;
  std::uint64_t what = 0;
  std::int64_t time = 0;

  [[nodiscard]] scan::SortKey order() const { return {end, static_cast<std::int64_t>(what), time}; }
};

class Historian final : public scan::Consumer {
 public:
  Historian(const scan::Scanner& scanner, const match::Waits& waits);

  void prepare() override;
  std::unique_ptr<scan::Worker> make_worker(unsigned thread) override;
  void finish() override { efforts.gather(scanner_.crew()); }

  /// By location, on the leader. The time of its own waits is in none.
  scan::Spools<Effort> efforts;

 private:
  class EffortWriter;

  /// The end of another location's wait for this one.
  struct Mark {
    std::int64_t time;

    [[nodiscard]] scan::SortKey order() const { return {time, 0, 0}; }
  };

  const scan::Scanner& scanner_;
  scan::Spools<match::Wait> waits_;
  scan::Spools<Mark> marks_;
};

}  // namespace otfmill::analysis
