#pragma once

// What work without the GIL needs from Python. Any thread may call these, also one that Python does not know.

#include <exception>
#include <string>
#include <vector>

#include "otfmill/options.hpp"

namespace otfmill::python {

/// Makes the work run Python's signal handlers now and then, and so stop with `KeyboardInterrupt`.
ReadOptions interruptible(ReadOptions options);

/// Issues a `TraceWarning` for each line. Throws if warnings are errors.
void warn(std::vector<std::string> lines);

/// For a caller that can pass on only text. A Ctrl-C is not lost that way: Python will get it again.
std::string as_message(const std::exception& error);

/// Has the library's errors arrive as those of `otfmill._errors`.
void translate_errors();

}  // namespace otfmill::python
