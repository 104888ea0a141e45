#include "convert/fastotf2/names.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"

namespace otfmill::conversion {
namespace {

/// Leaves room, within 255 bytes, for ids, "_callgraph" and an extension.
constexpr std::size_t longest_stem = 200;

std::string safe_stem(const std::string& name) {
  std::string stem = base::printable(name);
  std::replace_if(
      stem.begin(), stem.end(), [](char letter) { return letter == '/' || letter == '\\'; }, '_');
  if (stem.front() == '-' || stem.front() == '.') stem.insert(0, "_");
  if (stem.size() <= longest_stem) return stem;
  std::size_t end = longest_stem;
  while ((static_cast<unsigned char>(stem[end]) & 0xc0) == 0x80) --end;  // Not inside a character.
  return stem.substr(0, end);
}

std::string claim(std::unordered_set<std::string>& taken, const std::string& name, std::uint64_t id) {
  const std::string stem = safe_stem(name);
  std::string unique = stem;
  // Some file systems do not tell letter cases apart.
  for (int attempt = 0; !taken.insert(base::lower_case(unique)).second; ++attempt) {
    unique = stem + "_" + std::to_string(id) + (attempt == 0 ? "" : "_" + std::to_string(attempt));
  }
  return unique;
}

}  // namespace

FastOtf2Names::FastOtf2Names(const trace::Locations& locations)
    : callgraph(locations.size()), metrics(locations.size()) {
  std::unordered_set<std::string> callgraphs_taken;
  // Sensors have no calls, so they must not take a name from a thread.
  for (const bool sensors : {false, true}) {
    for (const trace::Location& location : locations) {
      if ((location.type == LocationType::metric) != sensors) continue;
      std::string thread = or_unknown(locations.thread_name(location), "Location");
      std::replace(thread.begin(), thread.end(), ' ', '_');
      const std::string name = group_name(locations, location) + "_" + thread;
      callgraph[location.index] = claim(callgraphs_taken, name, location.id.value) + "_callgraph";
    }
  }
  std::unordered_set<std::string> metrics_taken;
  std::unordered_map<std::uint32_t, std::string> by_process;
  for (const trace::Location& location : locations) {
    std::string& name = by_process[location.creator_name];
    if (name.empty())
      name = claim(metrics_taken, group_name(locations, location), location.creator_group.value) + "_metrics";
    metrics[location.index] = name;
  }
}

}  // namespace otfmill::conversion
