#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "jobs/convert.hpp"

namespace otfmill::cli {

/// FastOTF2's flags, and what it prints.
class FastOtf2Arguments {
 public:
  explicit FastOtf2Arguments(Command& command);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] OpenOptions open_options() const { return open_; }
  /// As in FastOTF2, the default is distributed where there are several ranks.
  [[nodiscard]] std::string strategy() const;

  /// Without a progress callback. A name in a list that the trace lacks gets a line in `warnings`, as scripts give
  /// one list for many traces.
  [[nodiscard]] jobs::ConvertSettings settings(const trace::Archive& archive, base::Notes& warnings) const;

  /// Whether `--log` lets messages of this level through.
  [[nodiscard]] bool logs(std::string_view level) const;

  /// Prints and writes what `--log`, `--timings` and `--timings-csv` ask for.
  void report(const jobs::ConvertReport& report, double seconds, std::size_t processes = 1) const;

 private:
  std::string path_;
  OpenOptions open_;
  jobs::ConvertSettings settings_{.folder = "./", .options = {.format = "csv", .layout = Layout::fastotf2}};
  std::string metrics_;
  std::string processes_;
  std::optional<std::string> strategy_;
  std::string log_ = "INFO";
  std::string timings_folder_;
  bool exclude_mpi_ = false;
  bool exclude_hip_ = false;
  bool timings_ = false;
};

}  // namespace otfmill::cli
