#include "analysis/declaration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <deque>

#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

template <class Number>
Number parse_as(std::string_view option, std::string_view text, std::string_view noun) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end())
    throw UsageError(fmt::format("--{}: '{}' is not {}", option, text, noun));
  return number;
}

}  // namespace

Arguments::Arguments(std::span<const Option> options, Values values, bool for_people)
    : values_(std::move(values)), for_people_(for_people) {
  for (const auto& [name, given] : values_) {
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end()) throw UsageError(fmt::format("the analysis has no option '{}'", name));
    const bool is_flag = option->kind == Option::Kind::flag;
    const bool repeats = option->kind == Option::Kind::values || option->kind == Option::Kind::traces;
    if (!repeats && given.size() != (is_flag ? 0 : 1))
      throw UsageError(fmt::format("{}: it takes {} value", name, is_flag ? "no" : "one"));
    if (option->choices.empty()) continue;
    const auto choice = std::ranges::find(option->choices, base::lower_case(given[0]));
    if (choice == option->choices.end())
      throw UsageError(fmt::format("{}: '{}' is not one of {}", name, given[0], fmt::join(option->choices, ", ")));
    choices_[name] = static_cast<std::size_t>(choice - option->choices.begin());
  }
}

std::vector<std::string> Arguments::all(std::string_view option) const {
  return has(option) ? values_.find(option)->second : std::vector<std::string>();
}

std::uint32_t Arguments::whole_number(std::string_view option) const {
  return has(option) ? parse_as<std::uint32_t>(option, all(option)[0], "a whole number from 0 to 4294967295") : 0;
}

double parse_number(std::string_view option, std::string_view text) {
  return parse_as<double>(option, text, "a number");
}

std::vector<std::string> Declaration::other_traces(const Arguments& arguments) const {
  const auto option = std::ranges::find_if(options, [](const Option& one) { return one.kind >= Option::Kind::trace; });
  return option == options.end() ? std::vector<std::string>() : arguments.all(option->name);
}

Result Declaration::analyse(const trace::Archive& archive, const Arguments& arguments, const ReadOptions& read) const {
  std::deque<trace::Archive> others;
  std::vector archives{&archive};
  for (const std::string& path : other_traces(arguments))
    archives.push_back(&others.emplace_back(path, OpenOptions{archive.salvage()}));
  return analyse(archives, arguments, read);
}

Result Declaration::analyse(const std::vector<const trace::Archive*>& archives, const Arguments& arguments,
                            const ReadOptions& read) const {
  const Start start = configure(arguments);
  std::vector<Run> runs;
  runs.reserve(archives.size());
  for (const trace::Archive* archive : archives) runs.push_back({archive->path(), run(start, *archive, read)});
  return conclude(std::move(runs), arguments);
}

Result Declaration::conclude(std::vector<Run> runs, const Arguments& arguments) const {
  if (runs.size() == 1) return std::move(runs[0].result);
  Result result = combine(runs, arguments);
  base::Notes notes = std::move(runs[0].result.notes);
  if (result.table.rows() > 0)
    std::erase_if(notes, [](const base::Note& note) { return note.kind == NoteKind::no_data; });
  for (const Run& other : std::span(runs).subspan(1)) {
    for (const auto& [kind, text] : other.result.notes) {
      if (kind != NoteKind::no_data) notes.push_back({kind, other.path + ": " + text});
    }
  }
  base::append(notes, result.notes);
  result.notes = std::move(notes);
  return result;
}

}  // namespace otfmill::analysis
