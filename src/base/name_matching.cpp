#include "base/name_matching.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::base {
namespace {

constexpr std::size_t compared_length = 80;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_names(const std::string& wanted, std::span<const std::string> names) {
  constexpr std::size_t most_shown = 5;
  const std::string lower_wanted = lower_case(wanted).substr(0, compared_length);
  std::set<std::tuple<std::size_t, std::size_t, std::string_view>> nearest;
  for (const std::string& name : names) {
    const std::string lower = lower_case(name);
    // A function's bare name is near its whole signature.
    const bool part = lower != lower_wanted && lower.find(lower_wanted) != std::string::npos;
    nearest.emplace(part ? 1 : edit_distance(lower_wanted, lower.substr(0, compared_length)), part ? name.size() : 0,
                    name);
    if (nearest.size() > most_shown) nearest.erase(std::prev(nearest.end()));
  }
  std::string list;
  for (const auto& [distance, length, name] : nearest) {
    list += fmt::format("{}'{}{}'", list.empty() ? "" : ", ", name.substr(0, 2 * compared_length),
                        name.size() > 2 * compared_length ? "..." : "");
  }
  return list;
}

std::vector<std::uint8_t> match_names(std::span<const std::string> patterns, std::span<const std::string> names,
                                      std::string_view noun, const std::string& path) {
  std::vector<std::uint8_t> marks(names.size());
  for (const std::string& pattern : patterns) {
    const bool exact = std::find(names.begin(), names.end(), pattern) != names.end();
    bool found = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (exact ? names[i] != pattern : ::fnmatch(pattern.c_str(), names[i].c_str(), 0) != 0) continue;
      marks[i] = 1;
      found = true;
    }
    if (found) continue;
    const std::string hint = names.empty() ? "the trace has none" : "the nearest are " + nearest_names(pattern, names);
    throw SelectionError(fmt::format("{}: no {} matches '{}'; {}", path, noun, pattern, hint));
  }
  return marks;
}

}  // namespace otfmill::base
