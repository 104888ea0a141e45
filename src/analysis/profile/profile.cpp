#include "analysis/profile/profile.hpp"

#include <fmt/format.h>

#include <cmath>

#include "analysis/profile/rows.hpp"
#include "analysis/runtime.hpp"
#include "base/text.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

/// In percent.
std::optional<double> allowed_growth(const Arguments& arguments) {
  if (!arguments.has("fail-above")) return std::nullopt;
  if (!arguments.has("against")) throw UsageError("--fail-above needs --against OTHER");
  const std::string text = arguments.all("fail-above")[0];
  const double percent = text.ends_with('%') ? parse_number("fail-above", text.substr(0, text.size() - 1)) : -1;
  if (!std::isfinite(percent) || percent < 0)
    throw UsageError(fmt::format("--fail-above: '{}' is not a percentage such as 5%", text));
  return percent;
}

Start configure_profile(const Arguments& arguments) {
  const ProfileSettings asked{{arguments.choice<ProfileBy>("by"), arguments.whole_number("bins")},
                              arguments.has("outside")};
  const bool compares = arguments.has("against");
  const bool is_gate = allowed_growth(arguments).has_value();
  if (asked.bins > 0 && compares) throw UsageError("two runs cannot be compared bin by bin: their bins differ");
  if (arguments.has("each")) {
    if (asked.by != ProfileBy::name || asked.bins > 0 || asked.outside || compares)
      throw UsageError("--each has rows of its own: it does not go with --by, --bins, --outside or --against");
    return start_iterations(arguments.all("each")[0]);
  }
  return [asked, compares, is_gate, for_people = arguments.for_people()](scan::Scanner& scanner) -> Step {
    ProfileSettings settings = asked;
    settings.outside |= for_people && shows_outside_unasked(scanner.filter());
    return [&scanner, is_gate, step = start_profile(settings)(scanner),
            runtime = compares ? &scanner.shared<Runtime>() : nullptr] {
      std::optional<Result> result = step();
      const auto span = runtime != nullptr ? runtime->span() : std::nullopt;
      if (span && is_gate && span->to == scanner.filter().window.to) {
        throw UsageError(scanner.archive().path() +
                         ": the time window ends before the run does, so --fail-above cannot see it grow");
      }
      if (span && result) result->runtime_ns = span->length();
      return result;
    };
  };
}

Result compare_runs(std::span<const Run> runs, const Arguments& arguments) {
  Result result{compare_profiles(runs[0].result.table, runs[1].result.table, arguments.choice<ProfileBy>("by"))};
  const std::optional<double> allowed = allowed_growth(arguments);
  for (const Run& run : runs) {
    if (run.result.runtime_ns.value_or(0) > 0) continue;
    if (allowed) throw Error(run.path + ": the selection has no runtime for --fail-above to compare");
    return result;
  }
  const auto ours = static_cast<double>(runs[0].result.runtime_ns.value_or(0));
  const auto theirs = static_cast<double>(runs[1].result.runtime_ns.value_or(0));
  const double growth = 100 * (ours - theirs) / theirs;
  result.notes.push_back(
      {NoteKind::headline, fmt::format("Runtime: {} against {} ({:+.1f}%)", base::duration_text(ours),
                                       base::duration_text(theirs), growth)});
  if (allowed && growth > *allowed)
    result.notes.push_back({NoteKind::failure, fmt::format("The runtime grew by more than {}%.", *allowed)});
  return result;
}

}  // namespace

Start start_profile(const ProfileSettings& settings) {
  return [settings](scan::Scanner& scanner) -> Step {
    return [&scanner, &profiler = scanner.add<Profiler>(settings)] { return profile_result(scanner, profiler); };
  };
}

Declaration declare_profile() {
  using enum Option::Kind;
  return {
      .name = "profile",
      .summary = "Show where the time goes",
      .examples = {"run", "run --by path --exclude-paradigm mpi", "run --bins 100 -o phases.parquet",
                   "run --each timestep", "after --against before --fail-above 5%"},
      .options = {{"by",
                   value,
                   "What to have a row for; path gives the call tree (default: name)",
                   "",
                   {"name", "process", "thread", "path"}},
                  {"bins", value, "Split the time into N equal bins", "N"},
                  {"outside", flag, "Add a row for the time outside any call, as text does unasked"},
                  {"each", value, "Have a row for the first, second, ... call of this region", "REGION"},
                  {"against", trace, "Compare with this trace of another run", "OTHER"},
                  {"fail-above", value, "Exit with 3 if the runtime grew by more than this, such as 5%", "PERCENT"}},
      .configure = configure_profile,
      .sections = {{"profile",
                    "Profile",
                    "Times are summed over all threads. Min, mean and max are of the self time in a process; "
                    "imbalance is max ÷ mean.",
                    {{"profile"}}}},
      .combine = compare_runs};
}

}  // namespace otfmill::analysis
