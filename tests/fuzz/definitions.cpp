#include <array>

#include "fuzz/fuzz_target.hpp"

// The first byte chooses the file.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::array files = {"traces.def", "traces/1.def", "traces.marker"};
  if (size > 0) otfmill::testing::read_with(files[data[0] % files.size()], {data + 1, size - 1});
  return 0;
}
