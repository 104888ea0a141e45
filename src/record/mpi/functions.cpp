#include "record/mpi/functions.hpp"

namespace otfmill::record {

constinit std::array<std::array<std::atomic<void*>, 2>, function_count> mpi_entry_points{};

const FunctionTraits& traits_of(Function function) {
  static constexpr std::array<FunctionTraits, function_count> traits = {{
      {},
#define FUNCTION(name, family, role, ...) {"PMPI_" #name, Family::family, RegionRole::role},
#define FORTRAN(...)
#include "mpi_functions.def"
  }};
  return traits[static_cast<std::size_t>(function)];
}

[[gnu::noinline]] void* resolve(Function function, Route route) {
  const FunctionTraits& traits = traits_of(function);
  return resolve(route == Route::direct ? traits.profiling_name : traits.name(), entry_point(function, route));
}

[[gnu::noinline]] bool is_taken_by_other_tool(Function function) {
  enum class Answer : std::uint8_t { unknown, no, yes };
  static constinit std::array<std::atomic<Answer>, function_count> answers{};
  std::atomic<Answer>& answer = answers[static_cast<std::size_t>(function)];
  if (answer == Answer::unknown) answer = is_taken_by_other_tool(traits_of(function).name()) ? Answer::yes : Answer::no;
  return answer == Answer::yes;
}

}  // namespace otfmill::record
