#include "viewer/bookmarks.hpp"

#include <algorithm>

#include "base/threads.hpp"

namespace otfmill::view {

Bookmarks::Bookmarks(const scan::Scanner& scanner, Threads locations, const Visit& visit)
    : archive_(scanner.archive()),
      threads_(scanner.threads()),
      files_(archive_.locations().size()),
      bookmarks_(files_.size()) {
  // Where damage does not end the scan, every pass must find the same.
  if (archive_.salvage()) contents_.add(scan::Contents::everything(scan::CallDetail::none));
  std::vector<scan::Reach> reach(files_.size(), scan::Reach::none);
  for (const trace::Location* location : locations) reach[location->index] = scan::Reach::selected;
  trace::Findings reported_already;
  std::vector<scan::EventFile> files = scan::find_event_files(archive_, reach, threads_, reported_already);
  for (const scan::EventFile& file : files) files_[file.location->index] = file;

  const auto leave_bookmark = [&](const scan::EventFile& file, std::uint64_t chunk, scan::LocationState& state) {
    bookmarks_[file.location->index].push_back({chunk, {}, progress_of(state)});
  };
  read_files(std::move(files), leave_bookmark, [&](const scan::Piece& piece, unsigned thread) {
    std::vector<Bookmark>& bookmarks = bookmarks_[piece.location->index];
    if (piece.owners.frames.empty()) return bookmarks.pop_back();
    bookmarks.back().time = {piece.owners.frames[0].begin, piece.owners.frames[0].end};
    visit(piece, thread);
  });
}

std::span<const Bookmarks::Bookmark> Bookmarks::reaching(const trace::Location& location, trace::Window window) const {
  const std::vector<Bookmark>& all = bookmarks_[location.index];
  const auto first =
      std::partition_point(all.begin(), all.end(), [&](const Bookmark& mark) { return mark.time.to < window.from; });
  return {first,
          std::partition_point(first, all.end(), [&](const Bookmark& mark) { return mark.time.from <= window.to; })};
}

std::uint64_t Bookmarks::bytes_within(Threads locations, trace::Window window) const {
  std::uint64_t chunks = 0;
  for (const trace::Location* location : locations)
    chunks += std::max<std::size_t>(reaching(*location, window).size(), 2) - 2;
  const std::uint64_t chunk_bytes = archive_.anchor().event_chunk_bytes;
  return chunks * (chunk_bytes / scan::SliceGrid(archive_, chunk_bytes).per_chunk());
}

void Bookmarks::read(Threads locations, trace::Window window, const Visit& visit) const {
  std::vector<scan::EventFile> files;
  for (const trace::Location* location : locations) {
    const std::span<const Bookmark> marks = reaching(*location, window);
    if (marks.empty()) continue;
    files.push_back(files_[location->index]);
    files.back().first_chunk = marks.front().chunk;
    files.back().end_chunk = marks.back().chunk + 1;
  }
  const auto resume = [&](const scan::EventFile& file, std::uint64_t chunk, scan::LocationState& state) {
    if (chunk == file.first_chunk) progress_of(state) = reaching(*file.location, window).front().before;
  };
  read_files(std::move(files), resume, visit);
}

void Bookmarks::read_files(
    std::vector<scan::EventFile> files,
    const std::function<void(const scan::EventFile&, std::uint64_t chunk, scan::LocationState&)>& at_chunk,
    const Visit& visit) const {
  const scan::ScanPlan plan(archive_, std::move(files), scan::Order::whole_locations, threads_, {});
  const scan::DecodeOptions options;
  std::vector<std::optional<scan::PieceMaker>> makers(plan.threads);
  base::parallel_for(plan.files.size(), plan.threads, [&](std::size_t index, unsigned thread) {
    std::optional<scan::PieceMaker>& maker = makers[thread];
    if (!maker) maker.emplace(plan, options);
    const scan::EventFile& file = plan.files[index];
    trace::Findings reported_already;
    scan::LocationState state(archive_, file, reported_already);
    for (std::uint64_t chunk = file.first_chunk; state.local && chunk < file.end_chunk; ++chunk) {
      at_chunk(file, chunk, state);
      maker->read({static_cast<std::uint32_t>(index), chunk}, state);
      maker->decode(contents_);
      maker->settle();
      visit(maker->complete(), thread);
    }
  });
}

}  // namespace otfmill::view
