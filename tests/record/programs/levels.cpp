// Switches levels while the example's runtime is at work, on four ranks. In each phase rank 0 sends ten messages to
// rank 3, by way of rank 1, for a handler that has the phase's name.

#include "runtime.hpp"

namespace {

void set_levels(unsigned levels) {
  otfmill_set_levels(OTFMILL_TRACE_ALL, 0);
  otfmill_set_levels(levels, 1);
}

void phase(Runtime& runtime, const char* name, unsigned while_sending, unsigned while_handling) {
  const auto handler = runtime.add_handler<int>(name, [](int) {});
  set_levels(while_sending);
  for (int i = 0; runtime.rank() == 0 && i < 10; ++i) runtime.async(3, handler, i);
  set_levels(while_handling);
  runtime.barrier();
}

void run_phases() {
  Runtime runtime;
  phase(runtime, "all", OTFMILL_TRACE_ALL, OTFMILL_TRACE_ALL);
  phase(runtime, "sent while off", 0, OTFMILL_TRACE_ALL);
  phase(runtime, "handled while off", OTFMILL_TRACE_ALL, 0);
  phase(runtime, "without hops", OTFMILL_TRACE_ASYNC, OTFMILL_TRACE_ASYNC);
  phase(runtime, "sent with hops alone", OTFMILL_TRACE_HOPS, OTFMILL_TRACE_ALL);

  const auto switch_off = runtime.add_handler<int>("switches off", [](int) { otfmill_set_recording(0); });
  runtime.async(runtime.rank(), switch_off, 0);
  runtime.barrier();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  run_phases();
  MPI_Finalize();
}
