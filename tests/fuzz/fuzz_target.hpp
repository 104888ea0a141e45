#pragma once

// An input of a fuzzer is two bytes that choose a command line, one that chooses a file, and that file's contents.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace otfmill::testing {

constexpr std::size_t bytes_of_choices = 3;

std::size_t command_line_count();

/// Runs a command on a sound archive in which one of `files` is replaced. Any outcome will do but a crash, a hang, a
/// sanitizer's report or an exception that is not the library's own.
void run_fuzzed(std::initializer_list<const char*> files, std::span<const std::uint8_t> input);

}  // namespace otfmill::testing
