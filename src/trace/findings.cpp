#include "trace/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::trace {

std::span<const AnomalyKind> anomaly_kinds() {
  static constexpr auto kinds = std::to_array<AnomalyKind>({
      {"mismatched_leave", "A Leave names no open call, so it ends the innermost one"},
      {"stray_leave", "A Leave comes when no call is open; it gives no row"},
      {"unfinished_call", "A call never ends"},
      {"time_backwards", "An event is earlier than the one before it"},
      {"undefined_id", "An id has no definition; it gets a placeholder name"},
      {"duplicate_id", "An id is defined twice (the last holds), or a mapping table is (the first holds)"},
      {"wrong_event_count", "A location or a chunk holds another number of events than it declares"},
      {"wrong_definition_count", "The anchor declares another number of definitions or locations than there are"},
      {"unknown_record", "A record is of a kind that OTF2 3.2 does not have; it is skipped"},
      {"no_local_definitions", "No location has a definition file, so ids and times are taken as they are"},
      {"no_clock", "The clock's rate is not given, so a tick is taken as a nanosecond"},
      {"misplaced_clock_offset", "A clock offset is not later than the one before it; it is ignored"},
      {"lost_leave", "A call has no Leave of its own; it ends with the call around it"},
      {"overlapping_call", "A call ends after the call that it began in"},
      {"leave_before_enter", "A Leave comes just before its own Enter; the call has no length"},
      {"wild_time", "An event's time is far outside the run; it gets the time of its neighbour"},
      {"some_local_definitions", "A location has no definition file, but no other location's changes ids or times"},
  });
  static_assert(kinds.size() == static_cast<std::size_t>(Anomaly::some_local_definitions) + 1);
  return kinds;
}

std::string_view name_of(Anomaly anomaly) { return anomaly_kinds()[static_cast<std::size_t>(anomaly)].name; }

std::string_view Damage::kind() const {
  constexpr std::array names = {"missing", "empty", "truncated", "corrupt"};
  return names[static_cast<std::size_t>(fault.kind)];
}

std::string Damage::message() const {
  if (fault.kind < format::Fault::Kind::truncated) return fmt::format("{}: the file is {}", path, kind());
  return fmt::format("{}: {} at byte {}{}{}", path, kind(), fault.offset, fault.cause.empty() ? "" : ": ", fault.cause);
}

Damage missing_file(std::string path, std::string loss) {
  const format::Fault fault{format::Fault::Kind::missing, 0, ""};
  return {std::move(path), fault, std::move(loss)};
}

void Findings::add(Anomaly anomaly, LocationId location, std::optional<std::int64_t> time_ns, std::uint64_t count) {
  if (count == 0) return;
  AnomalyCount& entry = anomalies[{anomaly, location}];
  entry.count += count;
  if (time_ns) entry.first_ns = std::min(*time_ns, entry.first_ns.value_or(*time_ns));
}

void Findings::merge(const Findings& other) {
  for (const auto& [key, entry] : other.anomalies) add(key.first, key.second, entry.first_ns, entry.count);
  for (const auto& [location, events] : other.survivors) survivors[location] = std::max(survivors[location], events);
  for (const auto& [location, time] : other.sound_until) {
    std::int64_t& until = sound_until.try_emplace(location, time).first->second;
    until = std::min(until, time);
  }
  if (other.damage.empty()) return;
  const auto place = [](const Damage& one) { return std::tie(one.path, one.fault.offset); };
  damage.insert(damage.begin(), other.damage.begin(), other.damage.end());
  std::stable_sort(damage.begin(), damage.end(), [&](const Damage& a, const Damage& b) { return place(a) < place(b); });
  const auto same = [&](const Damage& a, const Damage& b) { return place(a) == place(b); };
  damage.erase(std::unique(damage.begin(), damage.end(), same), damage.end());
}

void Findings::unite(const Findings& other) {
  Findings unseen = other;
  for (auto& [key, entry] : unseen.anomalies) {
    if (const auto seen = anomalies.find(key); seen != anomalies.end())
      entry.count -= std::min(entry.count, seen->second.count);
  }
  merge(unseen);
}

std::uint64_t Findings::count(Anomaly anomaly) const {
  std::uint64_t total = 0;
  for (const auto& [key, entry] : anomalies) total += key.first == anomaly ? entry.count : 0;
  return total;
}

void refuse(std::span<const Damage> damage) {
  constexpr std::size_t most_named = 10;
  std::string message = damage.front().message();
  for (std::size_t i = 1; i < std::min(damage.size(), most_named); ++i) {
    const std::string& path = damage[i].path;
    message += fmt::format("{}{}", i == 1 ? "; also missing or damaged: " : ", ", path.substr(path.rfind('/') + 1));
  }
  if (damage.size() > most_named)
    message += fmt::format(" and {} more", base::with_separators(damage.size() - most_named));
  throw DamageError(message + "; use --salvage to keep what is sound");
}

void report_damage(Damage damage, bool salvage, Findings& findings) {
  if (!salvage) refuse({&damage, 1});
  findings.damage.push_back(std::move(damage));
}

}  // namespace otfmill::trace
