#include "trace/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <sstream>

#include "base/name_matching.hpp"
#include "base/names_shown.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::trace {
namespace {

using Marks = std::vector<std::uint8_t>;

void keep_only(Marks& kept, const Marks& marks, bool wanted) {
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if ((marks[i] != 0) != wanted) kept[i] = 0;
  }
}

template <class Items, class Name>
std::vector<std::string> names_of(const Items& items, Name name) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(name(item));
  return names;
}

template <class AnyCatalog>
std::vector<std::string> defined_names(const AnyCatalog& catalog) {
  return names_of(catalog.defined(), [&](const auto& entry) { return (*catalog.names())[entry.name]; });
}

Marks mark_ranks(const Archive& archive, const std::vector<RankRange>& ranges) {
  Marks marks(archive.locations().size());
  for (const RankRange range : ranges) {
    bool found = false;
    std::optional<std::uint32_t> highest;
    for (const Location& location : archive.locations()) {
      highest = std::max(highest, location.rank);
      if (!location.rank || *location.rank < range.first || *location.rank > range.last) continue;
      marks[location.index] = 1;
      found = true;
    }
    if (!highest) throw SelectionError(archive.path() + ": the trace has no MPI ranks; select by process name");
    if (!found)
      throw SelectionError(fmt::format("{}: no rank {}; the ranks are 0 to {}", archive.path(), range.first, *highest));
  }
  return marks;
}

/// Sensors have no names, so an id will do for one.
Marks mark_threads(const Archive& archive, std::vector<std::string> patterns) {
  const Locations& locations = archive.locations();
  const auto names = names_of(locations, [&](const Location& location) { return locations.thread_name(location); });
  std::vector<std::size_t> by_id;
  std::erase_if(patterns, [&](const std::string& pattern) {
    if (std::find(names.begin(), names.end(), pattern) != names.end()) return false;
    const auto found = std::find_if(locations.begin(), locations.end(), [&](const Location& location) {
      return std::to_string(location.id.value) == pattern;
    });
    if (found != locations.end()) by_id.push_back(found->index);
    return found != locations.end();
  });
  Marks marks = base::match_names(patterns, names, "location", archive.path());
  for (const std::size_t index : by_id) marks[index] = 1;
  return marks;
}

Marks choose_locations(const Archive& archive, const Selection& selection) {
  const Locations& locations = archive.locations();
  Marks kept(locations.size(), 1);
  if (!selection.ranks.empty()) keep_only(kept, mark_ranks(archive, selection.ranks), true);
  if (!selection.processes.empty()) {
    const auto names = names_of(locations, [&](const Location& location) { return locations.process_name(location); });
    keep_only(kept, base::match_names(selection.processes, names, "process", archive.path()), true);
  }
  if (!selection.locations.empty()) keep_only(kept, mark_threads(archive, selection.locations), true);
  if (!kept.empty() && std::find(kept.begin(), kept.end(), 1) == kept.end()) {
    throw SelectionError(archive.path() + ": no location matches the ranks, processes and locations all at once");
  }
  return kept;
}

Choice choose_regions(const Archive& archive, const Selection& selection) {
  if (selection.regions.empty() && selection.exclude_regions.empty() && selection.exclude_paradigms.empty()) return {};
  const Regions& regions = archive.regions();
  Marks kept(regions.defined().size(), 1);
  if (!selection.regions.empty()) keep_only(kept, mark_regions(archive, selection.regions), true);
  keep_only(kept, mark_regions(archive, selection.exclude_regions), false);
  const auto paradigms =
      names_of(regions.defined(), [](const Region& region) { return format::name_of(region.paradigm); });
  keep_only(
      kept,
      base::match_names(names_of(selection.exclude_paradigms, base::lower_case), paradigms, "paradigm", archive.path()),
      false);
  return {std::move(kept), selection.regions.empty()};
}

/// Where several patterns match a region, the first has it.
std::vector<std::uint32_t> merge_names(const Archive& archive, const std::vector<std::string>& patterns) {
  std::vector<std::uint32_t> names;
  if (patterns.empty()) return names;
  for (const Region& region : archive.regions().defined()) names.push_back(region.name);
  for (const std::string& pattern : std::views::reverse(patterns)) {
    const Marks marks = mark_regions(archive, {&pattern, 1});
    const std::uint32_t merged = archive.regions().names()->code_of(pattern);
    for (std::size_t region = 0; region < names.size(); ++region) {
      if (marks[region] != 0) names[region] = merged;
    }
  }
  return names;
}

}  // namespace

Marks mark_regions(const Archive& archive, std::span<const std::string> patterns) {
  std::vector<std::string> names = defined_names(archive.regions());
  const std::size_t count = names.size();
  std::vector<std::size_t> symbols;
  for (std::size_t region = 0; region < count; ++region) {
    std::string spelled = base::demangled(names[region]);
    if (spelled == names[region]) continue;
    names.push_back(std::move(spelled));
    symbols.push_back(region);
  }
  Marks marks = base::match_names(patterns, names, "region", archive.path());
  for (std::size_t index = 0; index < symbols.size(); ++index) marks[symbols[index]] |= marks[count + index];
  marks.resize(count);
  return marks;
}

Filter::Filter(const Archive& archive, const Selection& selection)
    : window{selection.from_ns.value_or(Window{}.from), selection.to_ns.value_or(Window{}.to)},
      locations(choose_locations(archive, selection)),
      regions(choose_regions(archive, selection)),
      all_regions(&archive.regions()),
      merged_names(merge_names(archive, selection.merge)) {
  if (window.from > window.to) throw UsageError("the time window ends before it starts");
  if (!selection.metrics.empty())
    members = {base::match_names(selection.metrics, defined_names(archive.members()), "metric", archive.path()), false};
}

Window cut_window(const Archive& archive) {
  for (const auto& [name, value] : archive.anchor().properties) {
    Window window;
    if (name == cut_window_property && std::istringstream(value) >> window.from >> window.to &&
        window.from <= window.to)
      return window;
  }
  return {};
}

Window Window::in(TimeUnit unit, const Clock& clock) const {
  Window converted = *this;
  if (unit == TimeUnit::nanoseconds) return converted;
  const auto since_origin = [&](Ticks time) {
    return static_cast<std::int64_t>(
        std::clamp<Int128>(Int128{time.value} - clock.origin.value, Window{}.from, Window{}.to));
  };
  if (from != Window{}.from) converted.from = since_origin(clock.first_tick_at(from));
  if (to != Window{}.to) converted.to = since_origin(clock.last_tick_at(to));
  return converted;
}

}  // namespace otfmill::trace
