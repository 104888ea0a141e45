#include "fuzz/fuzz_target.hpp"

// Location 1 has mapping tables and clock offsets, and 2 is a GPU stream.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  otfmill::testing::run_fuzzed({"traces/0.evt", "traces/1.evt", "traces/2.evt"}, {data, size});
  return 0;
}
