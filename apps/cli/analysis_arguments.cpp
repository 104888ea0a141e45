#include "cli/analysis_arguments.hpp"

#include <fmt/format.h>

namespace otfmill::cli {

AnalysisArguments::AnalysisArguments(Command& command, const analysis::Declaration& declaration,
                                     std::string_view program)
    : declaration(declaration),
      trace(command, TraceArguments::Regions::mergeable),
      given_(add_options(command)),
      result(command) {
  for (const std::string& example : declaration.examples)
    command.examples +=
        fmt::format("{}  {} {} {}", command.examples.empty() ? "" : "\n", program, declaration.name, example);
}

std::deque<AnalysisArguments::Given> AnalysisArguments::add_options(Command& command) const {
  using Kind = analysis::Option::Kind;
  std::deque<Given> all;
  for (const analysis::Option& option : declaration.options) {
    Given& given = all.emplace_back();
    Option::Target target = &given.value;
    if (option.kind == Kind::flag) target = &given.on;
    if (option.kind == Kind::values) target = &given.values;
    if (option.kind == Kind::traces) {
      command.option(option.value_name, &given.values, "", option.help);
      continue;
    }
    command.option("--" + option.name, target, option.value_name, option.help)
        .one_of(option.choices)
        .in_group(option.group);
  }
  return all;
}

analysis::Arguments AnalysisArguments::checked() const {
  result.check();
  analysis::Arguments::Values values;
  for (std::size_t index = 0; index < given_.size(); ++index) {
    const auto& [on, value, several] = given_[index];
    if (on || value || !several.empty())
      values[declaration.options[index].name] = value ? std::vector{*value} : several;
  }
  analysis::Arguments arguments(declaration.options, std::move(values), result.is_text());
  declaration.configure(arguments);
  return arguments;
}

}  // namespace otfmill::cli
