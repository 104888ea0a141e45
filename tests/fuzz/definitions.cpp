#include "fuzz/fuzz_target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  otfmill::testing::run_fuzzed({"traces.def", "traces/1.def", "traces.marker"}, {data, size});
  return 0;
}
