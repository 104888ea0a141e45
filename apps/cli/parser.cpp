// The only file that includes CLI11.

#include "cli/parser.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/name_matching.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "otfmill/error.hpp"

namespace otfmill::cli {
namespace {

std::string chosen_word(const Option& option, const std::string& value) {
  if (option.choices.empty()) return value;
  for (const std::string& choice : option.choices) {
    if (base::lower_case(choice) == base::lower_case(value)) return choice;
  }
  throw CLI::ValidationError(option.names, "'" + value + "' is not one of " + CLI::detail::join(option.choices, ", "));
}

bool store_option(const Option& option, const std::string& value) {
  const auto store = [&]<class Target>(Target* target) {
    if constexpr (std::is_arithmetic_v<Target>)
      return CLI::detail::lexical_cast(value, *target);
    else if constexpr (std::is_same_v<Target, std::vector<std::string>>)
      target->push_back(chosen_word(option, value));
    else
      *target = chosen_word(option, value);
    return true;
  };
  return std::visit(store, option.target);
}

void declare_option(CLI::App& app, const Option& option) {
  CLI::Option* declared = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    declared = app.add_flag(option.names, **flag, option.help);
  } else {
    // Values are taken as they are: names hold commas and brackets, at which CLI11 would split a list.
    const auto store = [&option](const CLI::results_t& values) {
      if (values.size() > 1 && !std::holds_alternative<std::vector<std::string>*>(option.target)) {
        throw CLI::ValidationError(option.names,
                                   "it takes one value, but got '" + values[0] + "' and '" + values[1] + "'");
      }
      return std::all_of(values.begin(), values.end(),
                         [&](const std::string& value) { return store_option(option, value); });
    };
    declared = app.add_option(option.names, store, option.help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (declared->get_positional() && std::holds_alternative<std::vector<std::string>*>(option.target))
      declared->expected(0, -1)->allow_extra_args();
    const std::string value_name = option.choices.empty() ? option.value_name : CLI::detail::join(option.choices, "|");
    declared->option_text(value_name.empty() ? " " : value_name);
  }
  declared->required(option.is_required)->group(option.group);
}

void declare_command(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) declare_option(app, option);
  if (!command.examples.empty()) app.footer("Examples:\n" + command.examples);
}

/// CLI11 takes `--name=` as an option whose value is the next argument.
void split_empty_values(std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    if (!arguments[i].starts_with("--") || arguments[i].find('=') + 1 != arguments[i].size()) continue;
    arguments[i].pop_back();
    arguments.insert(arguments.begin() + static_cast<std::ptrdiff_t>(++i), "");
  }
}

Command* find_command(const Program& program, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : program.commands) {
    if (command->name == base::lower_case(name)) return command.get();
    names.push_back(command->name);
  }
  throw UsageError("no command is named '" + name + "'; the nearest are " + base::nearest_names(name, names));
}

}  // namespace

Command* parse_arguments(Program& program, std::vector<std::string> arguments) {
  Command* command = program.commands.front()->name.empty() ? program.commands.front().get() : nullptr;
  std::string invocation = program.name;
  if (command == nullptr && !arguments.empty() && !arguments.front().starts_with('-')) {
    command = find_command(program, arguments.front());
    invocation += " " + command->name;
    arguments.erase(arguments.begin());
  }
  CLI::App app(command != nullptr ? command->summary : program.summary, invocation);
  app.get_formatter()->column_width(34);
  app.set_help_flag("-h,--help", "Show this help");
  if (invocation == program.name) app.set_version_flag("--version", "otfmill " OTFMILL_VERSION, "Show the version");
  if (command != nullptr) {
    declare_command(app, *command);
  } else {
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    for (const auto& listed : program.commands) app.add_subcommand(listed->name, listed->summary)->group("Commands");
    app.footer("Examples:\n" + program.examples);
  }
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (command != nullptr && command->trailing != nullptr && dashes != arguments.end()) {
    command->trailing->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  split_empty_values(arguments);
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    write_output(app.help());
    return nullptr;
  } catch (const CLI::CallForVersion& version) {
    write_output(std::string(version.what()) + "\n");
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see `" + invocation + " --help`");
  }
  if (command == nullptr) throw UsageError("a command is needed; see `" + invocation + " --help`");
  return command;
}

}  // namespace otfmill::cli
