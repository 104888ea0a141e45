#pragma once

// The viewer's index of a trace, and the timeline of any window that follows from it.

#include <optional>

#include "view/report/timeline.hpp"
#include "viewer/bookmarks.hpp"

namespace otfmill::view {

/// Thread-safe once it is made.
class Overview {
 public:
  /// Takes two passes: one finds the run's span and its functions, and the other fills the bins.
  Overview(const trace::Archive& archive, const ReadOptions& read);

  [[nodiscard]] const scan::Scanner& scanner() const { return scanner_; }
  [[nodiscard]] const Survey& found() const { return found_; }
  [[nodiscard]] const Bookmarks& bookmarks() const { return *bookmarks_; }

  /// Rows with nothing in them, for the filter's locations and window.
  [[nodiscard]] Timeline rows_for(const trace::Filter& filter) const;
  /// Every call if there are few enough, and else a summary. `keep_alive` is called often, and may throw.
  [[nodiscard]] Timeline timeline_for(const trace::Filter& filter, const std::function<void()>& keep_alive) const;

 private:
  [[nodiscard]] std::optional<Timeline> summary_from_bins(Timeline rows) const;

  scan::Scanner scanner_;
  const Survey& found_;
  FunctionChoice all_functions_;
  FunctionChoice main_functions_;
  /// The whole run, in many more bins than a screen has pixels.
  Timeline fine_;
  std::optional<Bookmarks> bookmarks_;
};

}  // namespace otfmill::view
