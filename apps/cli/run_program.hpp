#pragma once

#include <functional>

#include "cli/parser.hpp"

namespace otfmill::cli {

/// Runs `work`, and turns what it throws into a message and an exit status: 1 for a failure, 2 for wrong usage.
int run_guarded(const std::function<int()>& work);

/// The whole of a `main`. `before` sees the command that is about to run, and may refuse it by throwing.
int run_program(Program program, int argc, char** argv, const std::function<void(const Command&)>& before = {});

}  // namespace otfmill::cli
