#include "analysis/waits/history.hpp"

namespace otfmill::analysis {

Historian::Historian(const scan::Scanner& scanner, const match::Waits& waits)
    : Consumer({{.owners = scan::OwnerDetail::switches}, match::all_threads(scanner)}),
      stretches(scanner.scratch()),
      scanner_(scanner),
      marks_(scanner.scratch()) {
  const match::Matcher& matcher = waits.matcher;
  const std::size_t locations = scanner.crew().leads() ? matcher.facts().size() : 0;
  scanner.in_parallel(locations, waits.by_location.bytes(), [&](std::size_t index, unsigned /*thread*/) {
    const auto location = static_cast<std::uint32_t>(index);
    scan::Spools<Mark>::Writer marks(marks_);
    scan::Spools<Stretch>::Writer out(stretches);
    if (const auto& span = matcher.facts()[location].span; span && span->from > matcher.span().from) {
      out.add({location, 0}, {span->from, Stretch::late_start, span->from - matcher.span().from});
    }
    waits.by_location.at({location, 0}).each([&](const match::Wait& wait) {
      marks.add({location, 0}, {wait.start});
      marks.add({location, 0}, {wait.end});
      marks.add({wait.peer, 0}, {wait.end});
      out.add({location, 0}, {wait.end, Stretch::waiting, wait.end - wait.start});
    });
    marks.flush();
    out.flush();
  });
}

void Historian::process(const scan::Piece& piece) {
  const auto& frames = piece.owners.frames;
  if (frames.empty()) return;
  const std::pair<std::uint32_t, std::uint32_t> key{piece.location->index, 0};
  const std::vector<Mark> marks = marks_.around(key, frames[0].begin, frames[0].end);
  if (marks.empty()) return;
  const trace::Regions& regions = scanner_.archive().regions();
  scan::Spools<Stretch>::Writer out(stretches);
  // The piece's regions, each with its time since the last mark; and those of them that have any.
  base::KeyIndex met;
  std::vector<Stretch> since_mark;
  std::vector<std::uint32_t> place_by_frame;
  place_by_frame.reserve(frames.size());
  for (const scan::Frame& frame : frames) {
    const bool is_outside = place_by_frame.empty();
    place_by_frame.push_back(met.number_of({is_outside ? match::no_index : frame.region, 0}));
    if (met.size() > since_mark.size())
      since_mark.push_back({.what = is_outside ? Stretch::outside : regions.key_of(frame.region)});
  }
  std::vector<Stretch*> running;
  const auto close = [&](std::int64_t end) {
    // In order, so that their block needs no sorting.
    std::ranges::sort(running, {}, [](const Stretch* one) { return static_cast<std::int64_t>(one->what); });
    for (Stretch* one : running) out.add(key, {end, one->what, std::exchange(one->time, 0)});
    running.clear();
  };
  auto mark = marks.begin();
  piece.owners.each_stretch([&](std::int64_t from, std::int64_t to, std::uint32_t frame) {
    while (from < to && mark != marks.end()) {
      if (const std::int64_t until = std::min(to, mark->time); until > from) {
        Stretch& stretch = since_mark[place_by_frame[frame]];
        if (stretch.time == 0) running.push_back(&stretch);
        stretch.time += until - std::exchange(from, until);
      }
      if (mark->time <= to) close(mark++->time);
    }
  });
  if (mark != marks.end()) close(mark->time);
  out.flush();
}

}  // namespace otfmill::analysis
