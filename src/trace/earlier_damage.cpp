#include "trace/earlier_damage.hpp"

#include <fmt/format.h>

#include <sstream>

namespace otfmill::trace {

std::map<LocationId, std::int64_t> read_earlier_damage(const format::Anchor& anchor, const Locations& locations) {
  std::map<LocationId, std::int64_t> sound_until;
  for (const auto& [name, value] : anchor.properties) {
    if (name != earlier_damage_property) continue;
    std::istringstream numbers(value);
    LocationId id;
    for (std::int64_t time = 0; numbers >> id.value >> time;) {
      if (locations.find(id) != nullptr) sound_until[id] = time;
    }
  }
  return sound_until;
}

std::string earlier_damage_text(const std::map<LocationId, std::int64_t>& sound_until) {
  // libotf2 reads no anchor of more than 256 KiB.
  constexpr std::size_t most_bytes = 200'000;
  std::string text;
  for (const auto& [id, time] : sound_until) {
    if (text.size() < most_bytes) text += fmt::format("{}{} {}", text.empty() ? "" : " ", id.value, time);
  }
  return text;
}

}  // namespace otfmill::trace
