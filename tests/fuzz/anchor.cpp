#include "fuzz/fuzz_target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  otfmill::testing::run_fuzzed({"traces.otf2"}, {data, size});
  return 0;
}
