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
  const trace::Regions& regions = scanner_.archive().regions();
  scan::Spools<Stretch>::Writer out(stretches);
  base::KeyIndex met;
  std::vector<std::int64_t> times;
  const auto close = [&](std::int64_t end) {
    for (std::size_t index = 0; index < met.size(); ++index)
      out.add(key, {end, met[index].first == match::no_index ? Stretch::outside : regions.key_of(met[index].first),
                    times[index]});
    met.clear();
    times.clear();
  };
  auto mark = marks.begin();
  piece.owners.each_stretch([&](std::int64_t from, std::int64_t to, std::uint32_t frame) {
    while (from < to && mark != marks.end()) {
      if (const std::int64_t until = std::min(to, mark->time); until > from) {
        const std::uint32_t place =
            met.number_of({frame == scan::Owners::outside ? match::no_index : frames[frame].region, 0});
        times.resize(met.size());
        times[place] += until - std::exchange(from, until);
      }
      if (mark->time <= to) close(mark++->time);
    }
  });
  if (mark != marks.end()) close(mark->time);
  out.flush();
}

}  // namespace otfmill::analysis
