#include "view/report/pictures.hpp"

namespace otfmill::view {

std::vector<analysis::PathSegment> path_in_sight(const analysis::CriticalPath& path, trace::Window window,
                                                 const Timeline& rows) {
  std::vector<analysis::PathSegment> segments;
  if (!path.follows_waits()) return segments;
  auto spool = path.segments.all();
  std::erase_if(spool.blocks, [&](const auto& block) { return block.last[0] < window.from; });
  for (decltype(spool)::Reader reader(std::move(spool)); reader.peek() != nullptr; reader.pop()) {
    const analysis::PathSegment& segment = *reader.peek();
    if (segment.start > window.to || segments.size() > most_overlay_lines) break;
    if (segment.end >= window.from && rows.row_of[segment.location] != UINT32_MAX) segments.push_back(segment);
  }
  return segments;
}

PictureReader::PictureReader(scan::Scanner& scanner)
    : scanner_(scanner),
      pictures_{scanner.add<Survey>()},
      arrows_(scanner.add<Arrows>()),
      path_(scanner.shared<analysis::CriticalPath>()) {}

void PictureReader::read_on(const table::Batch& profile) {
  read_charts(scanner_, pictures_.found, pictures_.charts);
  read_timeline(scanner_, pictures_.found, profile, pictures_.timeline);
}

const Pictures& PictureReader::finish() {
  const Timeline& timeline = pictures_.timeline;
  trace::Filter drawn = scanner_.filter();
  for (std::size_t location = 0; location < drawn.locations.size(); ++location)
    drawn.locations[location] &= timeline.row_of[location] != UINT32_MAX ? 1 : 0;
  if (timeline.bins == 0) pictures_.arrows = arrows_.under_way(drawn, most_overlay_lines);
  pictures_.critical_path = path_in_sight(path_, drawn.window, timeline);
  if (pictures_.critical_path.size() > most_overlay_lines) pictures_.critical_path.clear();
  return pictures_;
}

}  // namespace otfmill::view
