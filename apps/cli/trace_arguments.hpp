#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "otfmill/options.hpp"

namespace otfmill::cli {

/// What every command that reads a trace takes: TRACE, how to read it, and the selection.
class TraceArguments {
 public:
  /// Analyses and views can merge regions. All else keeps them as they were recorded.
  enum class Regions : std::uint8_t { as_recorded, mergeable };

  /// Adds the options to the command.
  explicit TraceArguments(Command& command, Regions regions = Regions::as_recorded);
  TraceArguments(const TraceArguments&) = delete;
  TraceArguments& operator=(const TraceArguments&) = delete;
  ~TraceArguments() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] OpenOptions open_options() const { return open_; }

  /// Without a progress callback.
  [[nodiscard]] ReadOptions plain_read_options() const;
  /// With a progress bar. From here on Ctrl-C takes effect only where `progress` is called.
  [[nodiscard]] ReadOptions read_options() const;

 private:
  std::string path_;
  OpenOptions open_;
  ReadOptions read_;
  std::optional<std::string> memory_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::vector<std::string> ranks_;
};

}  // namespace otfmill::cli
