#include "base/shared_library.hpp"

#include <dlfcn.h>

#include <utility>

#include "otfmill/error.hpp"

namespace otfmill::base {

SharedLibrary::SharedLibrary(const char* file_name, std::string purpose)
    : purpose_(std::move(purpose)), handle_(::dlopen(file_name, RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail();
}

void* SharedLibrary::address_of(const char* name) const {
  void* const address = ::dlsym(handle_, name);
  if (address == nullptr) fail();
  return address;
}

void SharedLibrary::fail() const {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
  throw UnsupportedError(purpose_ + " needs a library that cannot be loaded: " + ::dlerror());
}

}  // namespace otfmill::base
