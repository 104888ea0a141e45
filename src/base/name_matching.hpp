#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace otfmill::base {

/// Gives 1 for each of `names` that a pattern matches: exactly or, if it equals none, as a glob. A pattern that
/// matches nothing throws a `SelectionError` that names `path` and lists the nearest names.
std::vector<std::uint8_t> match_names(std::span<const std::string> patterns, std::span<const std::string> names,
                                      std::string_view noun, const std::string& path);

/// A few of `names`, quoted, those most like `wanted` first.
std::string nearest_names(const std::string& wanted, std::span<const std::string> names);

}  // namespace otfmill::base
