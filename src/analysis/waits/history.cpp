#include "analysis/waits/history.hpp"

#include "analysis/region_times.hpp"

namespace otfmill::analysis {

class Historian::EffortWriter final : public scan::Worker {
 public:
  explicit EffortWriter(Historian& historian)
      : historian_(historian), regions_(historian.scanner_.archive().regions()) {}

  void process(const scan::Piece& piece) override {
    const scan::Owners& owners = piece.owners;
    if (owners.frames.empty()) return;
    key_ = {piece.location->index, 0};
    find_pauses(owners.frames[0].begin, owners.frames[0].end);
    times_.make_room(regions_);
    scan::Stretches stretches(owners);
    for (const trace::Window pause : pauses_) {
      times_.add_until(stretches, pause.from);
      close(pause.from);
      stretches.skip_until(pause.to);
    }
    if (!pending_.empty()) historian_.efforts.add(key_, pending_);
  }

 private:
  /// Own waits and, with no length, the marks outside them.
  void find_pauses(std::int64_t from, std::int64_t to) {
    const std::vector<Mark> marks = historian_.marks_.around(key_, from, to);
    auto mark = marks.begin();
    pauses_.clear();
    for (const match::Wait& wait : historian_.waits_.around(key_, from, to)) {
      for (; mark != marks.end() && mark->time <= wait.end; ++mark) {
        if (mark->time < wait.start) pauses_.push_back({mark->time, mark->time});
      }
      pauses_.push_back({wait.start, wait.end});
    }
    for (; mark != marks.end(); ++mark) pauses_.push_back({mark->time, mark->time});
  }

  void close(std::int64_t end) {
    times_.drain([&](std::uint32_t region, std::int64_t time) {
      Effort& effort = pending_.emplace_back();
      effort.end = end;
      effort.what = region == scan::Owners::no_region ? Effort::outside : regions_.key_of(region);
      effort.time = time;
    });
    if (pending_.size() >= scan::Spool<Effort>::block_records) historian_.efforts.add(key_, pending_);
  }

  Historian& historian_;
  const trace::Regions& regions_;
  scan::Spools<Effort>::Key key_;
  std::vector<trace::Window> pauses_;
  RegionTimes times_;  ///< Since the last pause.
  std::vector<Effort> pending_;
};

Historian::Historian(const scan::Scanner& scanner, const match::Waits& waits)
    : Consumer({{.owners = scan::OwnerDetail::switches}, match::all_threads(scanner)}),
      efforts(scanner.scratch()),
      scanner_(scanner),
      waits_(waits.by_location),
      marks_(scanner.scratch()) {
  const match::Matcher& matcher = waits.matcher;
  const std::size_t locations = scanner.crew().leads() ? matcher.facts().size() : 0;
  scanner.in_parallel(locations, waits_.bytes(), [&](std::size_t index, unsigned /*thread*/) {
    const auto location = static_cast<std::uint32_t>(index);
    if (const auto& span = matcher.facts()[location].span; span && span->from > matcher.span().from) {
      std::vector<Effort> before{{span->from, Effort::late_start, span->from - matcher.span().from}};
      efforts.add({location, 0}, before);
    }
    scan::Spools<Mark>::Writer marks(marks_);
    waits_.at({location, 0}).each([&](const match::Wait& wait) { marks.add({wait.peer, 0}, {wait.end}); });
    marks.flush();
  });
}

void Historian::prepare() {
  waits_.send_to_readers(scanner_.crew());
  marks_.send_to_readers(scanner_.crew());
}

std::unique_ptr<scan::Worker> Historian::make_worker(unsigned /*thread*/) {
  return std::make_unique<EffortWriter>(*this);
}

}  // namespace otfmill::analysis
