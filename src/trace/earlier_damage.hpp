// A cut of a damaged trace is a sound archive. Its anchor says which locations end early, so that analyses still know.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "format/anchor.hpp"
#include "trace/locations.hpp"

namespace otfmill::trace {

/// Pairs of a location's id and the nanosecond until which it is sound, with spaces between all numbers.
constexpr std::string_view earlier_damage_property = "OTFMILL::CUT::SOUND_UNTIL_NS";

/// As `Findings::sound_until`.
std::map<LocationId, std::int64_t> read_earlier_damage(const format::Anchor& anchor, const Locations& locations);
std::string earlier_damage_text(const std::map<LocationId, std::int64_t>& sound_until);

}  // namespace otfmill::trace
