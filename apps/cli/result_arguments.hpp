#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/analysis.hpp"
#include "cli/command.hpp"

namespace otfmill::cli {

/// What every analysis takes: --format, -o and --top.
class ResultArguments {
 public:
  /// Adds the options to the command.
  explicit ResultArguments(Command& command);
  ResultArguments(const ResultArguments&) = delete;
  ResultArguments& operator=(const ResultArguments&) = delete;
  ~ResultArguments() = default;

  /// Call it before the work: throws `UsageError` if the arguments do not go together.
  void check() const;

  /// Writes the table, after the warnings. The other notes follow a table of text, and else go to standard error.
  /// Returns the exit status: 3 if a limit is exceeded.
  [[nodiscard]] int write(const analysis::Result& result) const;
  [[nodiscard]] bool is_text() const { return format() == "text"; }

 private:
  [[nodiscard]] std::string format() const;

  std::optional<std::string> format_;
  std::optional<std::string> path_;
  static constexpr unsigned usual_top = ~0U;
  unsigned top_ = usual_top;
  bool json_ = false;
  bool raw_text_ = false;
};

}  // namespace otfmill::cli
