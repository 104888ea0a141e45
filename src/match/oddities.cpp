#include "match/oddities.hpp"

#include "base/text.hpp"

namespace otfmill::match {

std::vector<scan::Reach> all_threads(const scan::Scanner& scanner) {
  std::vector<scan::Reach> reach =
      scan::with_peers(scanner.archive(), scanner.filter(), [](const auto& /*location*/) { return true; });
  for (const trace::Location& location : scanner.archive().locations()) {
    if (location.type == LocationType::metric) reach[location.index] = scan::Reach::none;
  }
  return reach;
}

void Oddities::operator+=(const Oddities& more) {
  for (std::size_t kind = 0; kind < counts.size(); ++kind) counts[kind] += more.counts[kind];
}

base::Notes Oddities::notes() const {
  // In the order of `Oddity`.
  constexpr std::array<std::pair<std::string_view, std::string_view>, std::tuple_size_v<decltype(counts)>> words{{
      {"send", " without a receive"},
      {"receive", " without a send"},
      {"message", " received before being sent: the clocks may differ"},
      {"collective",
       " ended on one rank before another entered: the clocks may differ, or a rank lacks an earlier one"},
      {"non-blocking request", " never completed"},
      {"collective", " not recorded on every rank"},
      {"send", " with an impossible length, which no sum includes"},
      {"collective call", " with an impossible size, which no sum includes"},
      {"active message", " never handled"},
      {"handler run", " without an issue"},
      {"active message", " handled before being issued: the clocks may differ"},
      {"active message", " with an impossible length, which no sum includes"},
  }};
  base::Notes notes;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] > 0)
      notes.push_back(
          {base::Note::Kind::distortion, base::counted(counts[kind], words[kind].first).append(words[kind].second)});
  }
  return notes;
}

base::Notes Oddities::notes(scan::Crew& crew) const {
  Oddities sum;
  for (const Oddities& theirs : crew.gather(*this)) sum += theirs;
  return sum.notes();
}

}  // namespace otfmill::match
