#include "match/waits.hpp"

#include "match/collective_needs.hpp"

namespace otfmill::match {
namespace {

class CandidateFinder final : public MatchWriter {
 public:
  CandidateFinder(const trace::Archive& archive, const Roles& roles, scan::Spools<Candidate>& candidates)
      : roles_(roles), out_(candidates), needs_(archive) {}

  void add_message(const Operation& send, const Operation& receive) override {
    consider(receive.completing, send.posting, WaitPattern::late_sender);
    if (awaits_receiver(send, receive)) consider(send.completing, receive.posting, WaitPattern::late_receiver);
  }

  void add_collective(std::span<const Operation> parts) override {
    const std::optional<WaitPattern> pattern = needs_.take(parts);
    for (const Operation& part : pattern ? parts : parts.first(0)) {
      const auto needed = needs_.needed_by(part);
      if (needed.empty()) continue;
      const Call& own = part.completing;
      const Call& last = needed.back()->posting;
      consider(own, last, *pattern);
      // Those that come at once have met as well, and the search for causes must know.
      if (last.start == own.start && last.location != own.location)
        out_.add({own.location, 0}, {{own.start, own.start, own.location, last.location, own.region, *pattern}});
    }
  }

  void flush() override { out_.flush(); }

 private:
  /// The call `own` may have had to wait for `awaited` to begin.
  void consider(const Call& own, const Call& awaited, WaitPattern pattern) {
    const std::int64_t end = std::min(awaited.start, own.end);
    if (end <= own.start || own.region == no_index || roles_[own.region] == Role::mpi_poll) return;
    // These need not block at all, so one that had returned by then did not wait.
    if (pattern == WaitPattern::management && own.end <= awaited.start) return;
    out_.add({own.location, 0},
             {{own.start, end, own.location, awaited.location, own.region, pattern}, awaited.start - end});
  }

  const Roles& roles_;
  scan::Spools<Candidate>::Writer out_;
  CollectiveNeeds needs_;
};

}  // namespace

Waits::Waits(scan::Scanner& scanner)
    : matcher(scanner.shared<Matcher>()), by_location(scanner.scratch()), scanner_(scanner) {
  matcher.feed([this, &roles = scanner.shared<Roles>()](unsigned /*thread*/) {
    return std::make_unique<CandidateFinder>(scanner_.archive(), roles, matcher.process_waits);
  });
  scanner.add<scan::AfterPass>([this] {
    notes = matcher.notes;
    if (!trace::cut_window(scanner_.archive()).is_whole())
      notes.push_back({base::Note::Kind::distortion,
                       "This is a cut: it lacks the waits for messages and collectives that cross its edges."});
    matcher.process_waits.redistribute(
        scanner_.crew(), [&](auto key) { return matcher.owner_of(scanner_.archive().locations()[key.first].process); });
    choose();
  });
}

std::vector<bool> Waits::workers() const {
  std::vector<bool> is_worker(scanner_.archive().locations().size());
  for (const Total& total : totals) {
    if (total.pattern == WaitPattern::idle_thread) is_worker[total.location] = true;
  }
  return is_worker;
}

// A call that completes several operations has only its longest wait, and one inside a call that waits adds nothing.
void Waits::choose() {
  std::vector<std::vector<Total>> totals_by_location(scanner_.archive().locations().size());
  scanner_.in_parallel(
      totals_by_location.size(), matcher.process_waits.bytes(), [&](std::size_t index, unsigned /*thread*/) {
        const auto location = static_cast<std::uint32_t>(index);
        std::vector<Total>& own = totals_by_location[location];
        base::KeyIndex places;
        base::KeyIndex kinds;
        scan::Spools<Wait>::Writer out(by_location);
        std::int64_t waited_until = INT64_MIN;
        matcher.process_waits.take({location, 0}).each([&](const Candidate& candidate) {
          Wait wait = candidate.wait;
          if (wait.end <= waited_until) return;
          wait.start = std::max(wait.start, std::exchange(waited_until, wait.end));
          if (keeps_each_) out.add({location, 0}, wait);
          const std::int64_t time = scanner_.filter().window.within({wait.start, wait.end}).length();
          if (time == 0) return;
          const std::uint32_t place =
              places.number_of({kinds.number_of({wait.region, static_cast<std::uint32_t>(wait.pattern)}), wait.peer});
          if (place == own.size()) own.push_back({location, wait.region, wait.pattern, wait.peer, 0, 0});
          ++own[place].count;
          own[place].time += time;
        });
        out.flush();
      });
  by_location.gather(scanner_.crew());
  std::vector<Total> own;
  for (const auto& of_location : totals_by_location) own.insert(own.end(), of_location.begin(), of_location.end());
  for (const auto& theirs : scanner_.crew().gather(std::move(own)))
    totals.insert(totals.end(), theirs.begin(), theirs.end());
}

}  // namespace otfmill::match
