// Stands in for libFuzzer in other builds: gives a target every file of the folders that are named.

#include <cstdio>
#include <filesystem>

#include "format/file.hpp"
#include "fuzz/fuzz_target.hpp"

int main(int argc, char** argv) {
  using otfmill::format::File;
  int inputs = 0;
  for (int folder = 1; folder < argc; ++folder) {
    for (const auto& entry : std::filesystem::directory_iterator(argv[folder])) {
      std::puts(entry.path().c_str());
      otfmill::format::Bytes bytes;
      File(entry.path(), File::Mode::read).read(0, entry.file_size(), bytes);
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
      ++inputs;
    }
  }
  return inputs > 0 ? 0 : 1;
}
