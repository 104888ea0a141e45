// Completion scripts for the shells, from the commands' own options.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::cli {
namespace {

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

bool takes_value(const Option& option) { return !std::holds_alternative<bool*>(option.target); }

bool takes_path(const Option& option) {
  const auto mentions = [&](const char* word) { return option.value_name.find(word) != std::string::npos; };
  return option.choices.empty() && (is_positional(option) || mentions("DIR") || mentions("FILE") || mentions("TRACE"));
}

std::string joined_words(const std::vector<std::string>& words, std::string_view separator = " ") {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string bash_cases(const Command& command) {
  std::string cases;
  std::vector<std::string> flags = {"--help"};
  std::vector<std::string> operands;
  for (const Option& option : command.options) {
    if (is_positional(option)) {
      operands.insert(operands.end(), option.choices.begin(), option.choices.end());
      continue;
    }
    std::vector<std::string> patterns;
    for (const std::string& name : trace::split_list(option.names)) {
      flags.push_back(name);
      patterns.push_back(command.name + ":" + name);
    }
    if (!takes_value(option)) continue;
    const std::string offer = takes_path(option) ? "paths=yes" : "words='" + joined_words(option.choices) + "'";
    cases += fmt::format("    {}) {} ;;\n", joined_words(patterns, " | "), offer);
  }
  const std::string offer = operands.empty() ? "paths=yes" : "words='" + joined_words(operands) + "'";
  return cases + fmt::format("    {}:*) flags='{}' {} ;;\n", command.name, joined_words(flags), offer);
}

std::string bash_completion(const Commands& commands) {
  std::string script = R"(# Completion of otfmill in bash.
_otfmill() {
  local current=$2 previous=$3 command=${COMP_WORDS[1]} flags='' words='' paths=''
  ((COMP_CWORD > 1)) || command=''
  # Bash splits --name=value into three words.
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || current=''
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " != *' -- '* ]] || command=--
  case $command:$previous in
    --:*) paths=yes ;;
)";
  std::vector<std::string> names;
  for (const auto& command : commands) {
    names.push_back(command->name);
    script += bash_cases(*command);
  }
  return script + "    :*) flags='--help --version' words='" + joined_words(names) + R"(' ;;
  esac
  [[ $current != -* ]] || words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  [[ -z $paths ]] || compopt -o default
}
complete -F _otfmill otfmill
)";
}

/// The lines of `_arguments` for one option.
std::string zsh_specifications(const Option& option) {
  std::string action = takes_path(option) ? "_files" : " ";
  if (!option.choices.empty()) action = "(" + joined_words(option.choices) + ")";
  const auto line = [](const std::string& specification) { return " \\\n        " + base::shell_word(specification); };
  if (is_positional(option)) return line(":" + option.names + ":" + action);

  const bool repeats = std::holds_alternative<std::vector<std::string>*>(option.target);
  const std::string value = takes_value(option) ? ": " + with_backslashes(option.value_name, ":") + ":" + action : "";
  std::string lines;
  for (const std::string& name : trace::split_list(option.names)) {
    const char* const joint = name.starts_with("--") ? "=" : "+";
    lines += line(fmt::format("{}{}{}[{}]{}", repeats ? "*" : "", name, takes_value(option) ? joint : "",
                              with_backslashes(option.help, "[]:\\"), value));
  }
  return lines;
}

std::string zsh_completion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    names += "    " + base::shell_word(command->name + ":" + command->summary) + "\n";
    cases += "    " + command->name + ")\n      _arguments -S '--help[Show the help]'";
    for (const Option& option : command->options) cases += zsh_specifications(option);
    cases += command->trailing != nullptr ? " '*:: PROGRAM:_normal' ;;\n" : " ;;\n";
  }
  return "#compdef otfmill\n_otfmill() {\n  local -a subcommands=(\n" + names + R"(  )
  if ((CURRENT == 2)); then
    if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command subcommands; fi
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)" + cases +
         R"(  esac
}
# The file is either loaded from fpath or sourced.
if [[ $funcstack[1] == _otfmill ]]; then _otfmill "$@"; else compdef _otfmill otfmill; fi
)";
}

std::string fish_quoted(std::string_view text) { return "'" + with_backslashes(text, "'\\") + "'"; }

std::string fish_arguments(const Option& option) {
  const std::string choices = option.choices.empty() ? "" : " -a " + fish_quoted(joined_words(option.choices));
  if (is_positional(option)) return takes_path(option) ? " -F" : choices;
  std::string arguments;
  for (const std::string& name : trace::split_list(option.names))
    arguments += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
  if (takes_value(option)) arguments += takes_path(option) ? " -r -F" : " -x" + choices;
  return arguments + " -d " + fish_quoted(option.help);
}

std::string fish_completion(const Commands& commands) {
  std::string script = R"(# Completion of otfmill in fish.
function __otfmill_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
complete -c otfmill -f -l help -d 'Show the help'
complete -c otfmill -n __otfmill_command_is -l version -d 'Show the version'
)";
  for (const auto& command : commands) {
    script += fmt::format("complete -c otfmill -n __otfmill_command_is -f -a {} -d {}\n", command->name,
                          fish_quoted(command->summary));
    const std::string start = fmt::format("complete -c otfmill -n '__otfmill_command_is {}'", command->name);
    script += start + (command->trailing != nullptr ? " -F\n" : " -f\n");
    for (const Option& option : command->options) script += start + fish_arguments(option) + "\n";
  }
  return script;
}

class CompletionCommand final : public Command {
 public:
  CompletionCommand()
      : Command("completion", "Print the script that lets a shell complete otfmill's arguments",
                "  source <(otfmill completion bash)\n"
                "  otfmill completion fish > ~/.config/fish/completions/otfmill.fish") {
    option("SHELL", &shell_, "", "The shell").required().one_of({"bash", "zsh", "fish"});
  }

  int run() override {
    const Commands commands = registered_commands();
    if (shell_ == "bash") write_output(bash_completion(commands));
    if (shell_ == "zsh") write_output(zsh_completion(commands));
    if (shell_ == "fish") write_output(fish_completion(commands));
    return 0;
  }

 private:
  std::string shell_;
};

const Registration<CompletionCommand> completion_command(900);

}  // namespace
}  // namespace otfmill::cli
