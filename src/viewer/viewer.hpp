#pragma once

// What the viewer's page asks for, as the JSON that page/data.js describes.

#include <future>
#include <memory>
#include <optional>
#include <string>

#include "view/arrows.hpp"
#include "viewer/file_stamps.hpp"
#include "viewer/overview.hpp"
#include "viewer/turns.hpp"

namespace otfmill::view {

/// The part of the selection that a page shows.
struct Sight {
  trace::Window window;
  std::vector<RankRange> ranks;
  /// The first and the last thread of a row that several share, by index in `Locations`.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> threads;
};

/// Threads may call different functions at once, but not the same. They throw `TraceChanged`.
class Viewer {
 public:
  using KeepAlive = Turns::KeepAlive;

  /// Builds the index, and starts the analyses in the background.
  Viewer(const trace::Archive& archive, ReadOptions read);

  [[nodiscard]] const std::string& page() const { return page_; }
  [[nodiscard]] base::Notes warnings() const { return overview_.scanner().warnings(); }
  [[nodiscard]] std::string timeline(const Sight& sight, const KeepAlive& keep_alive) const;
  [[nodiscard]] std::string charts(const Sight& sight, const KeepAlive& keep_alive) const;

  /// Waits a moment for the analyses of the whole run. The next functions wait until they are done.
  [[nodiscard]] bool has_analyses() const;
  [[nodiscard]] std::string analyses() const;
  /// The tables of a report on the window and the ranks.
  [[nodiscard]] std::string analyses(const Sight& sight, const KeepAlive& keep_alive) const;
  /// The critical path and, if wanted, the messages.
  std::string overlays(const Sight& sight, bool with_messages);

 private:
  struct Analyses;
  /// The messages of a wider window than was asked for, since finding any goes through all.
  struct NearbyArrows {
    trace::Filter filter;
    std::vector<Arrow> arrows;
  };

  [[nodiscard]] std::shared_ptr<const Analyses> analyse() const;
  [[nodiscard]] trace::Filter filter_for(const Sight& sight) const;
  [[nodiscard]] std::string unless_changed(const trace::Filter& filter, const std::function<std::string()>& read) const;
  const std::vector<Arrow>& arrows_near(const trace::Filter& filter, Bookmarks::Threads threads);

  const trace::Archive& archive_;
  ReadOptions read_;
  FileStamps stamps_;
  Overview overview_;
  std::string page_;
  std::optional<NearbyArrows> nearby_;
  std::shared_future<std::shared_ptr<const Analyses>> analyses_;
};

}  // namespace otfmill::view
