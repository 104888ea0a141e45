// Stands in for libFuzzer in other builds.
//
//   fuzz_NAME MUTANTS SEEDS [FOUND]
//
// It gives the target that many mutants of the files in the folder SEEDS, the same in every run, and then each file in
// FOUND with every command line. After a failure, the input is in the file fuzz_NAME.input in the current folder.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "fuzz/fuzz_target.hpp"

namespace {

namespace fs = std::filesystem;
using otfmill::testing::bytes_of_choices;
using Input = std::vector<std::uint8_t>;

std::vector<Input> inputs_in(const fs::path& folder) {
  std::vector<Input> inputs;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), fs::directory_iterator())) {
    std::ifstream file(path, std::ios::binary);
    inputs.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  return inputs;
}

/// Changes a few bytes in place. That mostly leaves the records readable, so that odd values reach the analyses.
Input mutant_of(Input input, std::mt19937& random) {
  const auto some_place = [&] { return bytes_of_choices + random() % (input.size() - bytes_of_choices); };
  for (auto changes = 1 + random() % 6; changes > 0; --changes) {
    std::uint8_t& byte = input[some_place()];
    const std::uint64_t options[] = {0, 0xff, byte + 1U, byte - 1U, random(), input[some_place()]};
    byte = static_cast<std::uint8_t>(options[random() % std::size(options)]);
  }
  return input;
}

void run_with_line(Input input, std::size_t line, const fs::path& kept) {
  input.at(0) = static_cast<std::uint8_t>(line);
  input.at(1) = static_cast<std::uint8_t>(line >> 8);
  std::ofstream(kept, std::ios::binary) << std::string(input.begin(), input.end());
  LLVMFuzzerTestOneInput(input.data(), input.size());
  fs::remove(kept);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const fs::path kept = fs::path(argv[0]).filename().concat(".input");
  const std::size_t lines = otfmill::testing::command_line_count();
  const std::size_t mutants = std::stoul(argv[1]);
  const std::vector<Input> seeds = inputs_in(argv[2]);
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same mutants in every run
  for (std::size_t index = 0; index < mutants; ++index)
    run_with_line(mutant_of(seeds[random() % seeds.size()], random), index % lines, kept);
  for (const Input& found : argc > 3 ? inputs_in(argv[3]) : std::vector<Input>()) {
    for (std::size_t line = 0; line < lines; ++line) run_with_line(found, line, kept);
  }
  fmt::print("{} mutants through {} command lines\n", mutants, lines);
}
