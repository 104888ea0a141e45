#include "match/waits.hpp"

#include <deque>

#include "match/collective_needs.hpp"

namespace otfmill::match {
namespace {

/// Not thread-safe: use one per thread.
struct CandidateFinder {
  /// The call `own` may have had to wait for `awaited` to begin.
  void consider(const Call& own, const Call& awaited, WaitPattern pattern) {
    const std::int64_t end = std::min(awaited.start, own.end);
    if (end <= own.start || own.region == no_index || roles[own.region] == Role::mpi_poll) return;
    // These need not block at all, so one that had returned by then did not wait.
    if (pattern == WaitPattern::management && own.end <= awaited.start) return;
    out.add({own.location, 0},
            {{own.start, end, own.location, awaited.location, own.region, pattern}, awaited.start - end});
  }

  void add_message(const Operation* send, const Operation* receive) {
    if (send == nullptr || receive == nullptr) return;
    consider(receive->completing, send->posting, WaitPattern::late_sender);
    if (awaits_receiver(*send, *receive)) consider(send->completing, receive->posting, WaitPattern::late_receiver);
  }

  void add_collective(std::span<const Operation> parts) {
    const std::optional<WaitPattern> pattern = needs.take(parts);
    for (const Operation& part : pattern ? parts : parts.first(0)) {
      const auto needed = needs.needed_by(part);
      if (needed.empty()) continue;
      const Call& own = part.completing;
      const Call& last = needed.back()->posting;
      consider(own, last, *pattern);
      // Those that come at once have met as well, and the search for causes must know.
      if (last.start == own.start && last.location != own.location)
        out.add({own.location, 0}, {{own.start, own.start, own.location, last.location, own.region, *pattern}});
    }
  }

  void flush() { out.flush(); }

  const Roles& roles;
  scan::Spools<Candidate>::Writer out;
  CollectiveNeeds needs;
};

}  // namespace

Waits::Waits(scan::Scanner& scanner)
    : matcher(scanner.shared<Matcher>().want({.messages = true, .collectives = true})),
      by_location(scanner.scratch()),
      scanner_(scanner),
      roles_(scanner.shared<Roles>()) {
  scanner.add<scan::AfterPass>([this] {
    find_candidates();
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

void Waits::find_candidates() {
  std::deque<CandidateFinder> finders;
  for (unsigned thread = 0; thread < scanner_.threads(); ++thread)
    finders.push_back(
        {roles_, scan::Spools<Candidate>::Writer(matcher.process_waits), CollectiveNeeds(scanner_.archive())});
  notes = matcher.feed(finders).notes(scanner_.crew());
  if (!trace::cut_window(scanner_.archive()).is_whole())
    notes.push_back({base::Note::Kind::distortion,
                     "This is a cut: it lacks the waits for messages and collectives that cross its edges."});
  matcher.process_waits.redistribute(
      scanner_.crew(), [&](auto key) { return matcher.owner_of(scanner_.archive().locations()[key.first].process); });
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
