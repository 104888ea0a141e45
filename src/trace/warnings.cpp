#include "trace/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::trace {
namespace {

using NoteKind = base::Note::Kind;

/// Such as "ranks 2,5-7; Worker 3 of rank 0". A process is named as a whole if all its threads are in the set.
std::string name_locations(const Locations& locations, const std::set<std::uint32_t>& indices) {
  constexpr std::size_t most_named = 8;
  const auto is_among = [&](const Location* location) {
    return indices.contains(location->index) || location->type == LocationType::metric ||
           location->declared_events == 0;
  };
  std::vector<std::uint32_t> ranks;
  std::vector<std::string> names;
  std::set<std::uint32_t> whole_processes;
  for (const std::uint32_t index : indices) {
    const Location& location = locations[index];
    if (whole_processes.contains(location.process)) continue;
    const std::vector<const Location*>& siblings = locations.processes()[location.process].locations;
    if (location.type == LocationType::metric || !std::all_of(siblings.begin(), siblings.end(), is_among)) {
      names.push_back(locations.thread_label(location) + " of " + locations.process_label(location));
      continue;
    }
    whole_processes.insert(location.process);
    location.rank ? ranks.push_back(*location.rank) : names.push_back(locations.process_label(location));
  }
  if (names.size() > most_named) {
    names[most_named] = fmt::format("and {} more", base::with_separators(names.size() - most_named));
    names.resize(most_named + 1);
  }
  if (!ranks.empty()) names.insert(names.begin(), (ranks.size() == 1 ? "rank " : "ranks ") + ranks_text(ranks));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string describe_losses(const Locations& locations, const Findings& findings) {
  std::set<std::uint32_t> missing;
  std::set<std::uint32_t> incomplete;
  double lost = 0;
  for (const auto& [id, events] : findings.survivors) {
    const Location& location = *locations.find(id);
    (events == 0 ? missing : incomplete).insert(location.index);
    lost += static_cast<double>(location.declared_events - std::min(events, location.declared_events));
  }
  double declared = 0;
  for (const Location& location : locations) declared += static_cast<double>(location.declared_events);
  std::string text;
  if (!missing.empty()) text = "missing: " + name_locations(locations, missing) + "; ";
  if (!incomplete.empty()) text += "incomplete: " + name_locations(locations, incomplete) + "; ";
  if (lost == 0) return text + "the trace does not declare how many events are lost";
  return text + fmt::format("{:.3g}% of the trace's events are lost", 100 * lost / declared);
}

}  // namespace

std::string anomaly_counts(const Findings& findings) {
  std::vector<std::string> counts;
  for (std::size_t kind = 0; kind < anomaly_kinds().size(); ++kind) {
    if (const std::uint64_t total = findings.count(static_cast<Anomaly>(kind)))
      counts.push_back(fmt::format("{} {}", base::with_separators(total), anomaly_kinds()[kind].name));
  }
  return fmt::to_string(fmt::join(counts, ", "));
}

base::Notes warnings(const Archive& archive, const Findings& findings) {
  constexpr std::size_t most_shown = 20;
  const std::vector<Damage>& damage = findings.damage;
  base::Notes notes;
  if (!findings.survivors.empty()) notes.push_back({NoteKind::missing, describe_losses(archive.locations(), findings)});
  std::set<std::uint32_t> cut_short;
  for (const auto& [id, time] : archive.findings().sound_until) cut_short.insert(archive.locations().find(id)->index);
  if (!cut_short.empty()) {
    notes.push_back({NoteKind::missing, "this is a cut of a damaged trace; incomplete: " +
                                            name_locations(archive.locations(), cut_short)});
  }
  for (std::size_t i = 0; i < std::min(damage.size(), most_shown); ++i)
    notes.push_back({NoteKind::damage, fmt::format("{}; lost: {}", damage[i].message(), damage[i].loss)});
  if (damage.size() > most_shown) {
    const std::string more = base::counted(damage.size() - most_shown, "more place");
    notes.push_back({NoteKind::damage, fmt::format("damage in {}; `otfmill check` lists all", more)});
  }
  if (!findings.anomalies.empty())
    notes.push_back({NoteKind::anomaly, "anomalies: " + anomaly_counts(findings) + "; see `otfmill check`"});
  return notes;
}

}  // namespace otfmill::trace
