#pragma once

#include <functional>

#include "otfmill/options.hpp"

namespace otfmill::cli {

/// For `ReadOptions::progress`: stops the work after Ctrl-C, and draws a bar if `visible` and standard error is a
/// terminal.
std::function<void(const Progress&)> progress_reporter(bool visible = true);

}  // namespace otfmill::cli
