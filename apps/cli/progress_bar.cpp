#include "cli/progress_bar.hpp"

#include <unistd.h>

#include <memory>

#include "base/progress_bar.hpp"
#include "cli/interruption.hpp"
#include "cli/terminal.hpp"

namespace otfmill::cli {

std::function<void(const Progress&)> progress_reporter(bool visible) {
  catch_interruptions();
  auto bar = visible && ::isatty(STDERR_FILENO) != 0 ? std::make_shared<base::ProgressBar>() : nullptr;
  return [bar](const Progress& progress) {
    check_interruption();
    if (const std::optional<std::string> line = bar ? bar->frame(progress) : std::nullopt) show_status(*line);
  };
}

}  // namespace otfmill::cli
