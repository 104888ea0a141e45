// The Fortran symbols. They convert nothing: each announces its function and calls MPI's own binding, and the C wrapper
// that the binding reaches does the recording. The other C functions that a binding uses on its way are left out.

#include <atomic>
#include <cstdint>

#include "record/mpi/call.hpp"

namespace otfmill::record {
namespace {

struct Binding {
  const char* symbol;
  Function function;
  std::atomic<void*> entry = nullptr;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Binding* called_binding = nullptr;

// Every Fortran argument is an address or a string's length, and no binding has more than 14. The calling conventions
// of Linux leave the stack to the caller, so passing on more words than it gave is harmless.
using Word = std::uintptr_t;
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n

[[gnu::noinline]] Word call_binding(WORDS(Word)) {
  Binding& binding = *called_binding;
  void* entry = binding.entry.load(std::memory_order_relaxed);
  if (entry == nullptr) entry = resolve(binding.symbol, binding.entry);
  const auto fortran = reinterpret_cast<decltype(&call_binding)>(entry);
  if (this_thread.in_mpi) return fortran(WORDS());

  // Some bindings, such as those for attributes, have no C function to call. None of them moves messages.
  const Family family = traits_of(binding.function).family;
  const bool moves_messages = family == Family::p2p || family == Family::request || family == Family::collective;
  const std::uint64_t start = moves_messages ? 0 : Clock::now();
  this_thread.in_mpi = this_thread.in_binding = true;
  this_thread.awaited_function = static_cast<std::uint16_t>(binding.function);
  const Word result = fortran(WORDS());
  const bool bypassed_c = std::exchange(this_thread.awaited_function, 0) != 0;
  this_thread.in_mpi = this_thread.in_binding = false;
  if (bypassed_c && tracing(OTFMILL_TRACE_MPI)) Call::record_since(start, binding.function);
  return result;
}

}  // namespace

#define FUNCTION(...)
#define FORTRAN(name, symbol)                                          \
  extern "C" [[gnu::visibility("default")]] Word symbol(WORDS(Word)) { \
    static constinit Binding binding{#symbol, Function::name};         \
    called_binding = &binding;                                         \
    return call_binding(WORDS());                                      \
  }
#include "mpi_functions.def"

}  // namespace otfmill::record
