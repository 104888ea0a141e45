#pragma once

#include <deque>

#include "analysis/declaration.hpp"
#include "cli/result_arguments.hpp"
#include "cli/trace_arguments.hpp"

namespace otfmill::cli {

/// All that the command of an analysis takes, in both programs.
class AnalysisArguments {
 public:
  /// Adds the options and the examples to the command. `program` is what the examples start with.
  AnalysisArguments(Command& command, const analysis::Declaration& declaration, std::string_view program);

  /// Throws `UsageError` if the arguments do not go together.
  [[nodiscard]] analysis::Arguments checked() const;

  const analysis::Declaration& declaration;
  TraceArguments trace;

 private:
  struct Given {
    bool on = false;
    std::optional<std::string> value;
    std::vector<std::string> values;
  };

  std::deque<Given> add_options(Command& command) const;

  std::deque<Given> given_;  ///< For each option.

 public:
  ResultArguments result;
};

/// Registers a `MyCommand(declaration)` for each analysis.
template <class MyCommand>
struct AnalysisRegistration {
  AnalysisRegistration() noexcept {
    constexpr int place = 50;
    for (const analysis::Declaration& declaration : analysis::declarations())
      register_command(place, [&declaration] { return std::make_unique<MyCommand>(declaration); });
  }
};

}  // namespace otfmill::cli
