#include "analysis/profile/profile.hpp"

#include "analysis/profile/rows.hpp"
#include "otfmill/error.hpp"

namespace otfmill::analysis {

Start start_profile(const ProfileSettings& settings) {
  return [settings](scan::Scanner& scanner) -> Step {
    return [&scanner, &profiler = scanner.add<Profiler>(settings)] { return profile_result(scanner, profiler); };
  };
}

Declaration declare_profile() {
  using enum Option::Kind;
  return {.name = "profile",
          .summary = "Show where the time goes",
          .examples = {"run", "run --by path --exclude-paradigm mpi", "run --bins 100 -o phases.parquet",
                       "after --against before"},
          .options = {{"by",
                       value,
                       "What to have a row for; path gives the call tree (default: name)",
                       "",
                       {"name", "process", "thread", "path"}},
                      {"bins", value, "Split the time into N equal bins", "N"},
                      {"against", trace, "Compare with this trace of another run", "OTHER"}},
          .configure =
              [](const Arguments& arguments) {
                const ProfileSettings settings{{arguments.choice<ProfileBy>("by"), arguments.whole_number("bins")}};
                if (settings.bins > 0 && arguments.has("against"))
                  throw UsageError("two runs cannot be compared bin by bin: their bins differ");
                return start_profile(settings);
              },
          .sections = {{"profile",
                        "Profile",
                        "Times are summed over all threads. Min, mean and max are of the self time in a process; "
                        "imbalance is max ÷ mean.",
                        {{"profile"}}}},
          .combine =
              [](std::span<const Run> runs, const Arguments& arguments) {
                return compare_profiles(runs[0].result.table, runs[1].result.table, arguments.choice<ProfileBy>("by"));
              }};
}

}  // namespace otfmill::analysis
