#pragma once

#include <dlfcn.h>

#include <atomic>

namespace otfmill::record {

/// A function of the C library that this library hides with one of its own. That one may be called before any
/// constructor has run, so this looks it up at the first use.
template <class Function>
class HiddenFunction {
 public:
  constexpr explicit HiddenFunction(const char* name) : name_(name) {}

  /// Async-signal-safe after the first call.
  Function* get() {
    void* address = address_.load(std::memory_order_relaxed);
    if (address == nullptr) address_.store(address = ::dlsym(RTLD_NEXT, name_), std::memory_order_relaxed);
    return reinterpret_cast<Function*>(address);
  }

 private:
  const char* name_;
  std::atomic<void*> address_ = nullptr;
};

}  // namespace otfmill::record
