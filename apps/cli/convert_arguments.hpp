#pragma once

#include <string>
#include <vector>

#include "cli/trace_arguments.hpp"
#include "jobs/convert.hpp"

namespace otfmill::cli {

/// The arguments of `convert`.
class ConvertArguments {
 public:
  explicit ConvertArguments(Command& command);

  [[nodiscard]] const TraceArguments& trace() const { return trace_; }
  /// Without a progress callback.
  [[nodiscard]] jobs::ConvertSettings settings() const;
  [[nodiscard]] bool timings() const { return timings_; }

 private:
  TraceArguments trace_;
  jobs::ConvertSettings settings_;
  std::string layout_ = "tables";
  std::vector<std::string> tables_;
  bool timings_ = false;
};

}  // namespace otfmill::cli
