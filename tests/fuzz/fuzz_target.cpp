// The command lines come from the options that the commands declare, so a new analysis is fuzzed without being listed.

#include "fuzz/fuzz_target.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "cli/interruption.hpp"
#include "cli/parser.hpp"
#include "otfmill/error.hpp"

namespace otfmill::testing {
namespace {

using Words = std::vector<std::string>;

/// Values for options that are neither flags nor choices. Each is tried on the commands that have its first option.
const Words options_with_values[] = {
    {"--from", "5400ns", "--to", "6400ns"},
    {"--ranks", "1"},
    {"--exclude-region", "step"},
    {"--tables", "*"},
    {"--bins", "3"},
    {"--against", OTFMILL_FUZZED_ARCHIVE},
    {"--each", "step"},
    {"--merge", "MPI_*"},
    {"--min-duration", "20ns"},
    {"--sensor", "energy", "--wrap", "1024"},
};

class ArchiveCopy {
 public:
  ArchiveCopy() {
    if (::mkdtemp(folder_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder_);
    std::filesystem::copy(OTFMILL_FUZZED_ARCHIVE, folder_, std::filesystem::copy_options::recursive);
  }
  ArchiveCopy(const ArchiveCopy&) = delete;
  ArchiveCopy& operator=(const ArchiveCopy&) = delete;
  ~ArchiveCopy() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& file) const { return folder_ + "/" + file; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "otfmill-fuzzed-XXXXXX";
};

std::string path_in_copy(const std::string& file) {
  static const ArchiveCopy copy;
  return copy.path(file);
}

/// `export` needs an ending that it knows, and the others take any name.
std::string output_path() { return path_in_copy("output.json"); }

const cli::Option* option_of(const cli::Command& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.options, [&](const auto& one) { return one.names.ends_with(name); });
  return found == command.options.end() ? nullptr : &*found;
}

/// Discards what the commands print. The sanitizers write to the file descriptor, so their reports still show.
class Silence {
 public:
  Silence() {
    static std::FILE* const nowhere = std::fopen("/dev/null", "w");
    stdout = stderr = nowhere;
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() {
    stdout = output_;
    stderr = errors_;
  }

 private:
  std::FILE* output_ = stdout;
  std::FILE* errors_ = stderr;
};

void run_command(const Words& line) {
  const Silence silence;
  std::filesystem::remove_all(output_path());
  cli::Program program{"otfmill", "", "", cli::registered_commands()};
  cli::parse_arguments(program, line)->run();
}

/// No option, then each flag, each choice and each of `options_with_values`.
std::vector<Words> variants_of(const cli::Command& command) {
  std::vector<Words> variants(1);
  for (const cli::Option& option : command.options) {
    const std::string name = option.names.substr(option.names.rfind(',') + 1);
    if (std::holds_alternative<bool*>(option.target) && name != "--salvage") variants.push_back({name});
    for (const std::string& choice : option.choices) variants.push_back({name, choice});
  }
  for (const Words& words : options_with_values) {
    if (option_of(command, words[0]) != nullptr) variants.push_back(words);
  }
  return variants;
}

/// Keeps the lines that work on the sound archive.
void add_command_lines(const cli::Command& command, std::vector<Words>& lines) {
  Words plain{command.name, path_in_copy("traces.otf2"), "--salvage", "--threads", "1"};
  const cli::Option* output = option_of(command, "--output");
  if (output != nullptr && output->is_required) plain.insert(plain.end(), {"--output", output_path()});
  for (Words line : variants_of(command)) {
    line.insert(line.begin(), plain.begin(), plain.end());
    try {
      run_command(line);
      lines.push_back(line);
    } catch (const UsageError&) {
      // Some options need another. A command that does not run at all must not go unnoticed.
      if (line == plain) throw;
    }
  }
}

const std::vector<Words>& command_lines() {
  static const std::vector<Words> all = [] {
    std::vector<Words> lines;
    for (const auto& command : cli::registered_commands()) {
      const bool is_server = option_of(*command, "--port") != nullptr;
      if (option_of(*command, "--salvage") != nullptr && !is_server) add_command_lines(*command, lines);
    }
    return lines;
  }();
  return all;
}

}  // namespace

std::size_t command_line_count() { return command_lines().size(); }

void run_fuzzed(std::initializer_list<const char*> files, std::span<const std::uint8_t> input) {
  if (input.size() < bytes_of_choices) return;
  const Words& line = command_lines()[(input[0] | input[1] << 8) % command_line_count()];
  const std::string file = std::data(files)[input[2] % files.size()];
  const std::string path = path_in_copy(file);
  std::filesystem::rename(path, path + ".sound");
  std::ofstream(path, std::ios::binary) << std::string(input.begin() + bytes_of_choices, input.end());
  try {
    run_command(line);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  } catch (const std::exception& error) {
    fmt::print(stderr, "otfmill {}: {}\n", fmt::join(line, " "), error.what());
    std::abort();
  }
  std::filesystem::remove(path);
  std::filesystem::rename(path + ".sound", path);
  if (cli::interrupted()) cli::die_of_interruption();
}

}  // namespace otfmill::testing
