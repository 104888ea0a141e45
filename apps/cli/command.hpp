#pragma once

// Commands and their options as plain data, from which come parsing, help and shell completion.

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace otfmill::cli {

struct Option {
  /// A list is an option that may be repeated, and a bool is a flag.
  using Target =
      std::variant<bool*, unsigned*, double*, std::string*, std::optional<std::string>*, std::vector<std::string>*>;

  std::string names;  ///< Such as "-o,--output", or "TRACE" for a positional argument.
  Target target;
  std::string value_name;
  std::string help;
  std::string group = "Options";
  bool is_required = false;
  /// If there are any, the value is one of these in any letter case, and is stored as it is spelled here.
  std::vector<std::string> choices;

  Option& required() {
    is_required = true;
    return *this;
  }
  Option& one_of(std::vector<std::string> words) {
    choices = std::move(words);
    return *this;
  }
  Option& in_group(std::string heading) {
    group = std::move(heading);
    return *this;
  }
};

/// A subclass declares its options in its constructor, with its own members as their targets.
class Command {
 public:
  Command(std::string name, std::string summary, std::string examples)
      : name(std::move(name)), summary(std::move(summary)), examples(std::move(examples)) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// Returns the exit status. A `UsageError` gives 2, and any other exception 1.
  virtual int run() = 0;

  Option& option(std::string names, Option::Target target, std::string value_name, std::string help) {
    return options.emplace_back(Option{std::move(names), target, std::move(value_name), std::move(help)});
  }
  // NOLINTNEXTLINE(readability-non-const-parameter): the parser writes through it.
  Option& flag(std::string names, bool* target, std::string help) {
    return option(std::move(names), target, "", std::move(help));
  }

  std::string name;
  std::string summary;
  std::string examples;  ///< Lines, shown at the end of the help.
  std::deque<Option> options;
  /// If set, this gets the arguments after `--`, untouched.
  std::vector<std::string>* trailing = nullptr;
};

using Commands = std::vector<std::unique_ptr<Command>>;

/// `const Registration<MyCommand> my_command(place);` in any of a program's files adds the command to it. The help
/// lists commands by `place`.
void register_command(int place, std::function<std::unique_ptr<Command>()> make);

template <class MyCommand>
struct Registration {
  explicit Registration(int place) noexcept {
    register_command(place, [] { return std::make_unique<MyCommand>(); });
  }
};

Commands registered_commands();

}  // namespace otfmill::cli
