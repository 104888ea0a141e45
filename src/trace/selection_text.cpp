#include "trace/selection_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::trace {
namespace {

void add_options(std::vector<std::string>& arguments, const char* flag, const std::vector<std::string>& values) {
  for (const std::string& value : values) arguments.push_back(fmt::format("--{}={}", flag, value));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(','));
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

std::int64_t parse_time(std::string_view text) {
  static constexpr std::pair<std::string_view, long double> units[] = {
      {"ns", 1}, {"us", 1e3L}, {"µs", 1e3L}, {"μs", 1e3L}, {"ms", 1e6L}, {"s", 1e9L}, {"min", 60e9L}, {"h", 3600e9L}};
  text = trimmed(text);
  long double number = 0;  // Wide enough for every int64.
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string unit = base::lower_case(trimmed({end, text.end()}));
  if (error == std::errc{} && unit.empty() && number == 0) return 0;
  for (const auto& [name, nanoseconds] : units) {
    if (error == std::errc{} && unit == name && std::abs(number * nanoseconds) < 9e18L)
      return std::llround(number * nanoseconds);
  }
  throw UsageError(
      fmt::format("'{}' is not a time; give a number and a unit (ns, us, ms, s, min, h), such as 1.5s", text));
}

std::uint64_t parse_size(std::string_view text) {
  text = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string unit = base::lower_case(trimmed({end, text.end()}));
  constexpr std::string_view prefixes = "kmgt";
  const std::size_t prefix = unit.empty() ? std::string_view::npos : prefixes.find(unit[0]);
  const std::string rest = unit.substr(prefix != std::string_view::npos ? 1 : 0);
  const double bytes = number * std::pow(rest == "ib" ? 1024 : 1000, static_cast<double>(prefix + 1));
  const bool known = rest == "b" || (prefix != std::string_view::npos && (rest.empty() || rest == "ib"));
  if (error == std::errc{} && known && bytes >= 0 && bytes < 9e18) return static_cast<std::uint64_t>(bytes);
  throw UsageError(
      fmt::format("'{}' is not a size; give a number and a unit (B, kB, MB, GB, MiB, GiB), such as 512MB", text));
}

std::vector<RankRange> parse_ranks(std::string_view text) {
  const auto refuse = [&] { return UsageError(fmt::format("'{}' is not a list of ranks, such as 0-3,8", text)); };
  const auto rank = [&](std::string_view digits) {
    digits = trimmed(digits);
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc{} || end != digits.end()) throw refuse();
    return number;
  };
  std::vector<RankRange> ranges;
  for (const std::string& part : split_list(text)) {
    const std::size_t dash = part.find('-');
    ranges.push_back({rank(part.substr(0, dash)), rank(dash == std::string::npos ? part : part.substr(dash + 1))});
    if (ranges.back().first > ranges.back().last) throw refuse();
  }
  if (ranges.empty()) throw refuse();
  return ranges;
}

std::string ranks_text(std::vector<std::uint32_t> ranks) {
  std::sort(ranks.begin(), ranks.end());
  std::string text;
  for (std::size_t first = 0, end = 0; first < ranks.size(); first = end) {
    for (end = first + 1; end < ranks.size() && ranks[end] <= ranks[end - 1] + 1;) ++end;
    text += fmt::format("{}{}", first > 0 ? "," : "", ranks[first]);
    if (ranks[end - 1] != ranks[first]) text += fmt::format("-{}", ranks[end - 1]);
  }
  return text;
}

std::vector<std::string> window_arguments(const Selection& selection) {
  std::vector<std::string> arguments;
  if (selection.from_ns) arguments.push_back(fmt::format("--from={}ns", *selection.from_ns));
  if (selection.to_ns) arguments.push_back(fmt::format("--to={}ns", *selection.to_ns));
  return arguments;
}

std::vector<std::string> place_arguments(const Selection& selection) {
  std::vector<std::string> arguments;
  for (const auto [first, last] : selection.ranks) {
    const std::string range = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
    if (arguments.empty()) {
      arguments.push_back("--ranks=" + range);
    } else {
      arguments[0] += "," + range;
    }
  }
  add_options(arguments, "process", selection.processes);
  add_options(arguments, "location", selection.locations);
  return arguments;
}

std::vector<std::string> name_arguments(const Selection& selection) {
  std::vector<std::string> arguments;
  add_options(arguments, "metric", selection.metrics);
  add_options(arguments, "region", selection.regions);
  add_options(arguments, "exclude-region", selection.exclude_regions);
  add_options(arguments, "exclude-paradigm", selection.exclude_paradigms);
  add_options(arguments, "merge", selection.merge);
  return arguments;
}

}  // namespace otfmill::trace
