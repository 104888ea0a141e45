#pragma once

// Times, sizes and ranks as users type them. The parsers throw `UsageError`.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "otfmill/options.hpp"

namespace otfmill::trace {

/// Nanoseconds, from such as "1.5s", "200 ms", "3us", "2min" or "0". Any other number needs its unit.
std::int64_t parse_time(std::string_view text);

/// Bytes, from such as "512MB" or "2 GiB".
std::uint64_t parse_size(std::string_view text);

/// From such as "0-3,8".
std::vector<RankRange> parse_ranks(std::string_view text);

/// The reverse of that.
std::string ranks_text(std::vector<std::uint32_t> ranks);

/// The command-line arguments that give a selection's time window.
std::vector<std::string> window_arguments(const Selection& selection);
/// Those that choose its ranks, processes and locations.
std::vector<std::string> place_arguments(const Selection& selection);
/// Those that choose its regions and metrics.
std::vector<std::string> name_arguments(const Selection& selection);

std::string_view trimmed(std::string_view text);

/// The trimmed parts of a comma-separated list, without empty ones.
std::vector<std::string> split_list(std::string_view text);

}  // namespace otfmill::trace
