#pragma once

#include <chrono>
#include <utility>

namespace otfmill::base {

class Stopwatch {
 public:
  /// Seconds since the start or the last lap.
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Steady::now() - start_).count(); }

  double lap() {
    const Steady::time_point before = std::exchange(start_, Steady::now());
    return std::chrono::duration<double>(start_ - before).count();
  }

 private:
  using Steady = std::chrono::steady_clock;
  Steady::time_point start_ = Steady::now();
};

}  // namespace otfmill::base
