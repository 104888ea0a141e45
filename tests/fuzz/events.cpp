#include "fuzz/fuzz_target.hpp"

// Location 1 has mapping tables and clock offsets.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  otfmill::testing::read_with("traces/1.evt", {data, size});
  return 0;
}
