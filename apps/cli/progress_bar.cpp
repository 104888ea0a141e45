#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cli/interruption.hpp"
#include "cli/terminal.hpp"

namespace otfmill::cli {
namespace {

class ProgressBar {
 public:
  void update(const Progress& progress) {
    constexpr double seconds_between_frames = 0.1;
    constexpr int width = 24;
    // Some commands scan twice.
    if (progress.bytes_read < std::exchange(last_bytes_, progress.bytes_read)) *this = {};
    const double seconds = watch_.seconds();
    if (seconds < next_frame_ || progress.bytes_read == 0) return;
    next_frame_ = seconds + seconds_between_frames;
    const double done =
        std::min(static_cast<double>(progress.bytes_read) / static_cast<double>(progress.bytes_total), 1.0);
    const std::string bar(static_cast<std::size_t>(done * width), '#');
    show_status(fmt::format("[{:.<{}}] {:3.0f}%  {:.1f} M events/s  {}/s  {:.1f} s left", bar, width, done * 100,
                            static_cast<double>(progress.events) / seconds / 1e6,
                            base::size_text(static_cast<double>(progress.bytes_read) / seconds),
                            seconds * (1 - done) / done));
  }

 private:
  base::Stopwatch watch_;
  double next_frame_ = 0;
  std::uint64_t last_bytes_ = 0;
};

}  // namespace

std::function<void(const Progress&)> progress_reporter(bool visible) {
  catch_interruptions();
  auto bar = visible && ::isatty(STDERR_FILENO) != 0 ? std::make_shared<ProgressBar>() : nullptr;
  return [bar](const Progress& progress) {
    check_interruption();
    if (bar) bar->update(progress);
  };
}

}  // namespace otfmill::cli
