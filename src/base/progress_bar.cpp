#include "base/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace otfmill::base {

std::optional<std::string> ProgressBar::frame(const Progress& progress) {
  constexpr double seconds_between_frames = 0.1;
  constexpr int width = 24;
  const double now = since_start_.seconds();
  // Some commands scan twice.
  if (progress.bytes_read < std::exchange(last_bytes_, progress.bytes_read)) pass_start_ = now;
  const double seconds = now - pass_start_;
  if (now < next_frame_ || progress.bytes_read == 0 || seconds <= 0) return std::nullopt;
  next_frame_ = now + seconds_between_frames;
  const double done =
      std::min(static_cast<double>(progress.bytes_read) / static_cast<double>(progress.bytes_total), 1.0);
  const std::string bar(static_cast<std::size_t>(done * width), '#');
  return fmt::format("[{:.<{}}] {:3.0f}%  {:.1f} M events/s  {}/s  {:.1f} s left", bar, width, done * 100,
                     static_cast<double>(progress.events) / seconds / 1e6,
                     size_text(static_cast<double>(progress.bytes_read) / seconds), seconds * (1 - done) / done);
}

}  // namespace otfmill::base
