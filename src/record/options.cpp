#include "record/options.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "otfmill/error.hpp"
#include "record/unwind/support.hpp"

namespace otfmill::record {
namespace {

std::vector<std::string> lower_case_words(std::string_view list) {
  std::vector<std::string> words(1);
  for (const unsigned char character : list) {
    if (character == ',') {
      words.emplace_back();
    } else if (character != ' ') {
      words.back().push_back(static_cast<char>(std::tolower(character)));
    }
  }
  std::erase(words, "");
  return words;
}

[[noreturn]] void refuse_value(const Setting& setting, std::string_view expected) {
  throw UsageError(std::string(setting.flag) + " (" + setting.variable + ") takes " + std::string(expected) +
                   ", not '" + environment_value(setting.variable) + "'");
}

/// One bit for each of the `choices` that the setting lists.
unsigned chosen_set(const Setting& setting, std::string_view choices) {
  const std::vector<std::string> known = lower_case_words(choices);
  unsigned set = 0;
  for (const std::string& word : lower_case_words(environment_value(setting.variable))) {
    const auto found = std::find(known.begin(), known.end(), word);
    if (found == known.end()) refuse_value(setting, choices);
    set |= 1U << (found - known.begin());
  }
  return set;
}

bool is_set(const Setting& setting) { return chosen(setting, "0, 1, no, yes, false, true, off, on") % 2 == 1; }

bool wants_stacks() {
  const bool wanted = is_set(setting::stacks);
  if (!wanted && !environment_value(setting::stack_rate.variable).empty())
    throw UsageError("--stack-rate needs --stacks");
  if (wanted && OTFMILL_CAN_UNWIND == 0)
    throw UsageError("--stacks needs x86-64, and a build with glibc 2.35 or later");
  return wanted;
}

unsigned chosen_levels() {
  constexpr unsigned every_level = 0b111;
  constexpr unsigned word_all = 0b1000;
  const unsigned words = chosen_set(setting::trace, "mpi, async, hops, all, none");
  return words == 0 || (words & word_all) != 0 ? every_level : words & every_level;
}

std::uint32_t chosen_number(const Setting& setting, std::uint32_t unless_set) {
  const std::string text = environment_value(setting.variable);
  if (text.empty()) return unless_set;
  std::uint32_t number = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number == 0)
    refuse_value(setting, "a whole number from 1 up");
  return number;
}

}  // namespace

std::string environment_value(const char* variable) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): it is read before threads start.
  return value != nullptr ? value : "";
}

int chosen(const Setting& setting, std::string_view choices) {
  const unsigned set = chosen_set(setting, choices);
  if (std::popcount(set) > 1) refuse_value(setting, "one of " + std::string(choices));
  return set == 0 ? -1 : std::countr_zero(set);
}

Options options_from_environment() {
  return {
      .output = environment_value(setting::output.variable),
      .host = environment_value(setting::host.variable),
      .force = is_set(setting::force),
      .paused = is_set(setting::paused),
      .fold_polls = is_set(setting::fold_polls),
      .stacks = wants_stacks(),
      .stack_rate = chosen_number(setting::stack_rate, 0),
      .monotonic_clock = chosen(setting::clock, "auto, monotonic") == 1,
      .levels = chosen_levels(),
      .excluded_families = chosen_set(
          setting::exclude, "environment, p2p, request, collective, communicator, topology, datatype, rma, io, other"),
      .scope = static_cast<MpiScope>(std::max(0, chosen(setting::mpi, "all, external, internal"))),
      .sample = chosen_number(setting::sample, 1),
      .start_timeout_seconds = chosen_number(setting::start_timeout, 0),
  };
}

}  // namespace otfmill::record
