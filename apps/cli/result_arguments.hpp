#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/result.hpp"
#include "cli/command.hpp"
#include "output/text_table.hpp"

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

  /// Writes the table, and warns of the findings. The notes follow a table of text, and else go to standard error.
  /// Text also shows those of `more` that have rows.
  void write(const analysis::Result& result, output::TextLayout layout = {},
             std::span<const table::Batch> more = {}) const;

 private:
  [[nodiscard]] std::string format() const;

  std::optional<std::string> format_;
  std::optional<std::string> path_;
  static constexpr unsigned usual_top = ~0U;
  unsigned top_ = usual_top;
  bool raw_text_ = false;
};

}  // namespace otfmill::cli
