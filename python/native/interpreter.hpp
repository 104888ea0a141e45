#pragma once

// What work without the GIL needs from Python. Any thread may call these, also one that Python does not know.

#include <exception>
#include <string>
#include <vector>

#include "otfmill/options.hpp"

namespace otfmill::python {

/// What every function that reads events takes.
struct Reading {
  /// For one piece of work. They make it run Python's signal handlers now and then, and so stop with
  /// `KeyboardInterrupt`. The progress bar goes when their last copy does.
  [[nodiscard]] ReadOptions start() const;

  ReadOptions options;
  bool shows_progress = false;
};

/// Issues a `TraceWarning` for each line. Throws if warnings are errors.
void warn(std::vector<std::string> lines);

/// For a caller that can pass on only text. A Ctrl-C is not lost that way: Python will get it again.
std::string as_message(const std::exception& error);

/// Has the library's errors arrive as those of `otfmill._errors`.
void translate_errors();

}  // namespace otfmill::python
