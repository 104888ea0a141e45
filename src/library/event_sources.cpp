#include "library/event_sources.hpp"

#include "scan/event_cursor.hpp"
#include "scan/scanner.hpp"
#include "trace/warnings.hpp"

namespace otfmill::library {
namespace {

class MergedSource final : public detail::Source<Event> {
 public:
  MergedSource(Trace trace, trace::Filter filter)
      : trace_(std::move(trace)), cursor_(trace_.internal(), std::move(filter)) {}

  std::optional<Event> next() override {
    const detail::EventData* event = cursor_.next();
    return event != nullptr ? std::optional(Event(*event)) : std::nullopt;
  }
  [[nodiscard]] std::vector<std::string> warnings() const override {
    return base::texts_of(trace::warnings(trace_.internal(), cursor_.findings()));
  }

 private:
  Trace trace_;  ///< Keeps the archive alive.
  scan::MergedCursor cursor_;
};

class PieceSource final : public detail::Source<Event> {
 public:
  PieceSource(const scan::Scanner& scanner, const scan::Piece& piece, trace::Findings findings)
      : scanner_(scanner), events_(piece), findings_(std::move(findings)) {}

  std::optional<Event> next() override {
    while (const detail::EventData* event = events_.next()) {
      if (scan::keeps(scanner_.archive(), scanner_.filter(), *event)) return Event(*event);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    return base::texts_of(trace::warnings(scanner_.archive(), findings_));
  }

 private:
  const scan::Scanner& scanner_;
  scan::PieceEvents events_;
  trace::Findings findings_;
};

class Visitor final : public scan::Worker {
 public:
  Visitor(const scan::Scanner& scanner, const scan::ScanPlan& plan, std::function<void(Stream<Event>&)> visit)
      : scanner_(scanner), plan_(plan), visit_(std::move(visit)) {}

  void begin_unit(std::size_t unit) override {
    if (unit == 0) findings_ = plan_.findings;
  }
  void process(const scan::Piece& piece) override {
    findings_.merge(piece.findings);
    Stream<Event> stream(std::make_unique<PieceSource>(scanner_, piece, std::exchange(findings_, {})));
    visit_(stream);
  }

 private:
  const scan::Scanner& scanner_;
  const scan::ScanPlan& plan_;
  std::function<void(Stream<Event>&)> visit_;
  trace::Findings findings_;  ///< What the next stream is to tell.
};

}  // namespace

Stream<Event> merged_events(Trace trace, trace::Filter filter) {
  return Stream<Event>(std::make_unique<MergedSource>(std::move(trace), std::move(filter)));
}

void scan_events(const trace::Archive& archive, const ReadOptions& options,
                 const std::function<void(unsigned, Stream<Event>&)>& visit) {
  scan::Scanner scanner(archive, options);
  scanner.add<scan::PerThread>(scan::Needs{.contents = {scanner.filter().window}, .names = false},
                               [&](const scan::ScanPlan& plan, unsigned thread) {
                                 return std::make_unique<Visitor>(scanner, plan,
                                                                  std::bind_front(std::cref(visit), thread));
                               });
  scanner.scan();
}

}  // namespace otfmill::library
